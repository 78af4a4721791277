template: photo
caption: Why the ridge is worth the early start.
frame: {state: TRAVEL, handle: "@example", site: example.com}
slides:
  - photo: assets/ridge.jpg
    title: The ridge is worth the *early start*
    text: Two hours up in the dark, for ten minutes of this.
    alt: The sun rises over misty mountain ridges, above the words The ridge is worth the early start.
