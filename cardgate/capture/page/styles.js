// Styles that never took effect.

const BROWSER_SIZES = new Set([32, 24, 18.7, 16, 13.3, 13, 10.7]); // of headings and text, when no rule sets one
const DEFINED_ENOUGH = 0.2; // of the page's classes

function discardedFiles(roots) {
  const links = selectAll(roots, "link[rel=stylesheet i][href]:not([href=''], [disabled])").filter((link) => !link.sheet);
  const reason = "The browser refused it. Check its integrity and crossorigin attributes, and its type.";
  return [
    ...links.map((link) => ({ kind: "stylesheet", url: link.href, reason })),
    ...activity.discarded.map((url) => ({ kind: "script", url, reason })),
  ];
}

// The page's classes, if it leans on them for its look and nothing defines them.
function undefinedClasses(roots, found) {
  const classed = found.elements.map(({ element }) => element).filter((each) => each.classList.length && !each.hasAttribute("style") && !each.closest("svg, pre, code"));
  const names = new Set(classed.flatMap((each) => [...each.classList]));
  const plain = found.texts.every(({ run }) => BROWSER_SIZES.has(run.font_size) && /Times/.test(run.family));
  const utilities = names.size >= 8 && classed.reduce((count, each) => count + each.classList.length, 0) >= 2.5 * classed.length;
  if (!(utilities || (plain && names.size >= 2))) return [];
  const lacking = new Set(names);
  const isStyled = () => lacking.size < (1 - DEFINED_ENOUGH) * names.size;
  for (const sheet of roots.flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets])) {
    // A sheet from another origin cannot be read, but it shows in the look.
    if (!plain && sheet.href && !sheet.href.startsWith(location.origin) && !/fonts?\b/.test(sheet.href)) return [];
    eachRule(sheet, ({ selectorText = "" }) => {
      for (const [, name] of selectorText.matchAll(/\.((?:[\w-]|\\.)+)/g)) lacking.delete(name.replace(/\\(.)/g, "$1"));
    });
    if (isStyled()) return [];
  }
  return [...lacking].slice(0, 5);
}
