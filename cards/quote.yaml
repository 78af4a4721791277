template: quote
caption: Pascal on why short copy takes longer.
frame: {badge: ON WRITING, handle: "@example", site: example.com}
slides:
  - quote: I have made this letter longer only because I had no time to make it *shorter.*
    author: Blaise Pascal
    role: Provincial Letters, 1656
    alt: "Blaise Pascal: I have made this letter longer only because I had no time to make it shorter."
