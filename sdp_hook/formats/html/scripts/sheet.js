// A narrow window has no room for the panel, so the detail of an item that the reader chose covers the page.

// A second tap this soon after the one on Close, in milliseconds, and this near, in pixels, is part of it.
const DOUBLE_TAP = { time: 500, distance: 30 };

function createSheet({ onClose }) {
  const sheet = byId("sheet");
  let closingTap;

  // Without this, it would land on whatever the sheet covered.
  function ignoreSecondTap(event) {
    if (!closingTap?.detail || !event.detail || event.timeStamp - closingTap.timeStamp > DOUBLE_TAP.time) return;
    if (Math.hypot(event.clientX - closingTap.clientX, event.clientY - closingTap.clientY) > DOUBLE_TAP.distance) return;
    event.preventDefault();
    event.stopPropagation();
  }

  for (const type of ["mousedown", "click"]) addEventListener(type, ignoreSecondTap, { capture: true });
  byId("close-sheet").addEventListener("click", (event) => {
    closingTap = event;
    onClose();
  });
  sheet.addEventListener("cancel", onClose);

  function show(detail) {
    byId("sheet-body").replaceChildren(detail);
    if (!sheet.open) sheet.showModal();
    sheet.scrollTop = 0;
  }

  return { show, close: () => sheet.close(), isOpen: () => sheet.open };
}
