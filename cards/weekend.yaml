caption: Two days on the ridge, guide and breakfast included.
frame: {handle: "@example", site: example.com}
slides:
  - template: cover
    photo: assets/ridge.jpg
    title: A weekend *above the clouds*
    text: Guided walks, every Saturday in spring.
    alt: The sun rises over misty mountain ridges, behind the words A weekend above the clouds.
  - template: offer
    title: Two days, *one ridge*
    text: A guide, a bed in the hut, and breakfast at sunrise.
    price: €89
    was: €120
    terms: For each walker, until the end of March.
    alt: Two days on the ridge for 89 euros, down from 120.
  - template: closing
    title: Bring your *boots*
    text: We take eight walkers at a time.
    action: Book at example.com
    alt: Bring your boots, and book at example.com.
