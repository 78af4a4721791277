// Lets a layout follow the shape of each img[data-crop], and shows one whole rather than crop more than that share.

const NEARLY_SQUARE = 1.1;

const croppable = (roots) => selectAll(roots, "img[data-crop]").filter((image) => image.naturalHeight);

function tellShapes(roots) {
  for (const image of croppable(roots)) {
    const ratio = image.naturalWidth / image.naturalHeight;
    image.dataset.shape = ratio > NEARLY_SQUARE ? "landscape" : ratio < 1 / NEARLY_SQUARE ? "portrait" : "square";
    image.parentElement?.style.setProperty("--ratio", ratio);
  }
}

// The share of a picture that is left when it covers a box.
function shareKept([width, height], [naturalWidth, naturalHeight]) {
  const ratio = (width * naturalHeight) / (height * naturalWidth);
  return Math.min(ratio, 1 / ratio);
}

function limitCrops(roots) {
  for (const image of croppable(roots)) {
    const kept = shareKept([image.clientWidth, image.clientHeight], [image.naturalWidth, image.naturalHeight]);
    if (1 - kept <= parseFloat(image.dataset.crop)) continue;
    image.dataset.whole = "";
    force(image, "object-fit", "contain");
  }
}
