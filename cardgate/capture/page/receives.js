// Called on a step's target: whether a click at this point would reach it.
// eslint-disable-next-line no-unused-vars -- capture/steps.py sends this file as the function to call
function receives(x, y) {
  const target = this.nodeType === Node.TEXT_NODE ? this.parentElement : this;
  const top = target.getRootNode().elementFromPoint(x, y);
  return Boolean(top) && (target.contains(top) || top.closest("label")?.control === target);
}
