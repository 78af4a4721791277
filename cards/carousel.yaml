# A post is a template and its slides. Add `date: 2027-01-04` to hold it until that day.
template: carousel
size: 1080x1350
caption: Three habits that make a card easy to read on a phone.
frame: {state: NEW, badge: FIELD NOTES, phone: 555-0100, handle: "@example", site: example.com}
slides:
  - title: Write cards that people *stop* to read
    text: Three habits for small screens and fast thumbs.
    alt: "A dark title slide: Write cards that people stop to read."
  - title: Three habits worth keeping
    theme: cream
    items:
      - "**Lead with the point.** The first line does most of the work."
      - "**Keep to one idea.** A second idea is a second slide."
      - "**Read it at arm's length.** If you squint, cut words."
    alt: "Three habits: lead with the point, keep to one idea, and read it at arm's length."
  - title: Save this for your *next post*
    text: More field notes every Monday.
    alt: "A dark closing slide: Save this for your next post."
