// A narrow window has no room for the panel, so the detail of an item that the reader chose covers the page.

function createSheet({ onClose }) {
  const sheet = byId("sheet");
  byId("close-sheet").addEventListener("click", onClose);
  sheet.addEventListener("cancel", onClose);

  function show(detail) {
    byId("sheet-body").replaceChildren(detail);
    if (!sheet.open) sheet.showModal();
    sheet.scrollTop = 0;
  }

  return { show, close: () => sheet.close(), isOpen: () => sheet.open };
}
