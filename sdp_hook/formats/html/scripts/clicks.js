// A double click counts once. Its first half may redraw the page, and its second would land on whatever came there.

const REDRAWING = "#map, #items tbody, #close-sheet, .link";
// Not every touch screen counts taps. A second is part of the first if it is this soon, in milliseconds, and this near.
const DOUBLE_TAP = { time: 500, distance: 30 };

function ignoreSecondClicks() {
  let first, isTouch;

  function isSecond(event) {
    if (!first || !event.detail) return false;  // a key makes a click with no count
    const distance = Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY);
    return event.detail > 1 || (isTouch && event.timeStamp - first.timeStamp < DOUBLE_TAP.time && distance < DOUBLE_TAP.distance);
  }

  function screen(event) {
    if (isSecond(event)) {
      event.preventDefault();
      event.stopPropagation();
    } else if (event.type === "click") {
      first = event.detail && event.target.closest(REDRAWING) ? event : null;
    }
  }

  addEventListener("pointerdown", (event) => { isTouch = event.pointerType === "touch"; }, { capture: true });
  for (const type of ["mousedown", "click"]) addEventListener(type, screen, { capture: true });
}
