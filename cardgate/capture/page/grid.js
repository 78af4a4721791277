// Finds the things near a box without looking at all of them.

const GRID_CELL = 64; // px
const GRID_REACH = 400; // cells each way; what lies further out shares the last one

function newGrid() {
  const cells = new Map();
  const keysOf = (box) => {
    const [left, top, right, bottom] = box.map((side) => Math.max(-1, Math.min(GRID_REACH, Math.floor(side / GRID_CELL))));
    const keys = [];
    for (let row = top; row <= bottom; row++) for (let column = left; column <= right; column++) keys.push(row * 2 * GRID_REACH + column);
    return keys;
  };
  return {
    add: (box, thing) => keysOf(box).forEach((key) => cells.get(key)?.push(thing) ?? cells.set(key, [thing])),
    near: (box) => new Set(keysOf(box).flatMap((key) => cells.get(key) ?? [])),
  };
}
