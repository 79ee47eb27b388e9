// A list of thousands is one stop for the Tab key; the arrow keys move inside it.

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const JUMPS = { PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity };

// Of the stops that lie wholly in a direction: one in line with this one, then the nearest, then the best centred.
function neighbour(stops, from, [across, down]) {
  const spans = (stop) => {
    const { left, right, top, bottom } = stop.getBoundingClientRect();
    const [along, aside] = across ? [[left, right], [top, bottom]] : [[top, bottom], [left, right]];
    return { along: across + down > 0 ? along : [-along[1], -along[0]], aside };
  };
  const start = spans(from);
  let [best, least] = [from, Infinity];
  for (const stop of stops) {
    const { along, aside } = spans(stop);
    const gap = along[0] - start.along[1];
    const overlap = Math.min(aside[1], start.aside[1]) - Math.max(aside[0], start.aside[0]);
    const offCentre = Math.abs(aside[0] + aside[1] - start.aside[0] - start.aside[1]);
    const cost = (overlap > 0 ? 0 : 1e6 - overlap) + gap + offCentre / 1e4;
    if (gap > -1 && stop !== from && cost < least) [best, least] = [stop, cost];
  }
  return best;
}

function makeTabStop(container, stop) {
  container.querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
  stop?.setAttribute("tabindex", 0);
}

function moveWithArrows(container) {
  container.addEventListener("focusin", ({ target }) => makeTabStop(container, target));
  container.addEventListener("keydown", (event) => {
    const [direction, jump] = [DIRECTIONS[event.key], JUMPS[event.key]];
    if (!(direction || jump) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const stops = [...container.querySelectorAll("[tabindex]")].filter((stop) => stop.checkVisibility());
    if (direction) neighbour(stops, event.target, direction).focus();
    else stops[clamp(stops.indexOf(event.target) + jump, 0, stops.length - 1)].focus();
  });
}
