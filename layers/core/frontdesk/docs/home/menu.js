// <frontdesk-connect> is a button that opens the menu; with `inline` it is the menu itself.
// A shadow root keeps our styles and the page's apart.
const MENU_TAG = "frontdesk-connect";
const SCROLLING_KEYS = [" ", "ArrowUp", "ArrowDown", "PageUp", "PageDown", "Home", "End"];

// `placed` holds the elements that are in the document.
function defineMenu({ setups, note, styles }, placed = new Set()) {
  // A constructed sheet needs no exception in the page's Content-Security-Policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);

  customElements.define(
    MENU_TAG,
    class extends HTMLElement {
      disconnectedCallback() {
        placed.delete(this);
      }

      connectedCallback() {
        placed.add(this);
        if (this.shadowRoot) return;
        const card = tabbedCard(setups, note);
        const parts = this.hasAttribute("inline") ? [card] : behindButton(card, this.hasAttribute("floating"));
        const menu = element("div", { class: "menu", lang: "en", dir: "ltr" }, ...parts);
        this.attachShadow({ mode: "open" }).append(menu);
        this.shadowRoot.adoptedStyleSheets = [sheet];
      }
    },
  );
}

function addMenuToSite(menu) {
  if (customElements.get(MENU_TAG)) return;
  const placed = new Set();
  defineMenu(menu, placed);
  const floating = element(MENU_TAG, { floating: "" });

  // The button floats only while the site shows no menu of its own. It is outside the body, since a site may
  // replace its body, and a transform on the body would carry the button to the end of the document.
  function update() {
    const siteHasOwn = placed.size > Number(floating.isConnected);
    if (siteHasOwn) floating.remove();
    else if (!floating.isConnected) document.documentElement?.append(floating);
  }

  function start() {
    update();
    new MutationObserver(update).observe(document, { childList: true, subtree: true });
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
}

function tabbedCard(setups, note) {
  const tabs = setups.map(({ client }, at) =>
    element("button", { role: "tab", id: `tab-${at}`, "aria-controls": "panel", onclick: () => choose(at) }, client),
  );
  const panel = element("div", { role: "tabpanel", id: "panel" });

  function choose(chosen) {
    tabs.forEach((tab, at) => {
      tab.ariaSelected = at === chosen;
      tab.tabIndex = at === chosen ? 0 : -1;
    });
    const { step, text, link } = setups[chosen];
    const block = element("pre", {}, text);
    const install = link && element("a", { class: "button", href: link }, "Install");
    panel.setAttribute("aria-labelledby", tabs[chosen].id);
    panel.replaceChildren(
      element("div", { class: "row" }, element("p", { class: "quiet" }, step), install, copyButton(block)),
      block,
      element("p", { class: "quiet" }, setups[chosen].note ?? note),
    );
  }

  function onkeydown(event) {
    const at = tabs.indexOf(event.target);
    const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    const tab = tabs.at(next % tabs.length);
    tab.click();
    tab.focus();
  }

  choose(0);
  const list = element("div", { role: "tablist", "aria-label": "Client", onkeydown }, ...tabs);
  return element("div", { class: "card" }, list, panel);
}

function copyButton(block) {
  const button = element("button", { "aria-live": "polite", onclick }, "Copy");

  async function onclick() {
    try {
      await navigator.clipboard.writeText(block.textContent);
      button.textContent = "Copied";
    } catch {
      // A page on plain HTTP has no clipboard.
      getSelection().selectAllChildren(block);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  }

  return button;
}

function behindButton(card, floating) {
  const close = element("button", { onclick: () => dialog.close() }, "Close");
  const header = element("header", { class: "row" }, element("h2", { id: "heading" }, "Connect to MCP"), close);
  const dialog = element("dialog", { "aria-labelledby": "heading" }, header, card);
  closeOnBackdropClick(dialog);
  dialog.addEventListener("keydown", (event) => event.stopPropagation()); // Some sites turn the page on an arrow key.

  function onclick() {
    dialog.showModal();
    keepPageStillUntilClosed(dialog);
    card.querySelector("[aria-selected=true]").focus();
  }

  const attributes = { class: floating ? "floating" : "", "aria-haspopup": "dialog", onclick };
  return [element("button", attributes, "Connect to MCP"), dialog];
}

// Only the backdrop is the dialog itself. A drag that starts or ends on its content is not a click on the backdrop.
function closeOnBackdropClick(dialog) {
  let isOnBackdrop = false;
  dialog.addEventListener("pointerdown", ({ target }) => (isOnBackdrop = target === dialog));
  dialog.addEventListener("pointerup", ({ target }) => (isOnBackdrop &&= target === dialog));
  dialog.addEventListener("click", ({ target }) => isOnBackdrop && target === dialog && dialog.close());
}

// Events are cancelled, since changing the page's `overflow` would move its content.
function keepPageStillUntilClosed(dialog) {
  function stopScrolling(event) {
    const [target] = event.composedPath();
    if (!dialog.matches(":modal") || event.ctrlKey || event.touches?.length > 1) return; // The user may be zooming.
    if (event.key && !SCROLLING_KEYS.includes(event.key)) return;
    if (event.key === " " && target.matches("button")) return;
    const scrollsItself = dialog.scrollHeight > dialog.clientHeight && target !== dialog;
    if (!scrollsItself) event.preventDefault();
  }

  // Only a listener on the window can cancel a wheel event over the backdrop.
  const listening = new AbortController();
  for (const type of ["wheel", "touchmove", "keydown"]) {
    addEventListener(type, stopScrolling, { capture: true, passive: false, signal: listening.signal });
  }
  dialog.addEventListener("close", () => listening.abort(), { once: true });
}
