template: figure
caption: The contrast that keeps small text readable.
frame: {badge: BY THE NUMBERS, handle: "@example", site: example.com}
slides:
  - figure: "4.5:1"
    title: The least contrast that body text needs
    text: Below it, words fade in sunlight and for tired eyes.
    source: WCAG 2.2, level AA
    alt: 4.5 to 1 is the least contrast that body text needs, under WCAG 2.2 level AA.
