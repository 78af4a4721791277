// The styles and colours of every painted element, for the brand and baseline checks.

function describeElements(found) {
  return found.elements.map(({ element, context }) => ({
    selector: nameOf(element),
    box: boxIn(context.view, element.getBoundingClientRect()),
  }));
}
