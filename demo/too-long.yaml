# Broken on purpose: no size of type makes this title fit a link preview.
template: carousel
size: 1200x630
frame: {state: DRAFT, badge: FIELD NOTES, footer: "555-0100 · @example · example.com"}
slides:
  - title: >-
      Everything that we learned from a whole year of publishing one card every morning, including the weeks when
      nobody looked at them, the launch that went out with no phone number, the headline that lost its last three
      words, the sale that was announced at a price of nothing, the quote that vanished into a photo of the sky,
      and why we now measure every line of every card before Friday
    alt: A title that is far too long for its card
