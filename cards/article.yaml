template: article
size: open-graph
caption: How to choose a grid, and when to break it.
frame: {state: DESIGN, site: example.com/journal}
slides:
  - title: A short guide to grids, and when to *break them*
    text: Four shapes and three colours go a long way.
    author: The studio journal
    detail: 6 min read
    alt: "Geometric tiles beside the headline: A short guide to grids, and when to break them."
