// The search box. The JSON API gives the same hits and pages as the MCP tools.
const TYPING_PAUSE_MS = 200;
const STALE_HITS_MS = 300; // Until then the last hits are only dimmed, so that typing does not make them flicker.

function startSearch(form, { limit, stopWords }) {
  const [status, hits, reply] = ["status", "hits", "reply"].map((id) => document.getElementById(id));
  const { q: queryBox, key: keyBox } = form.elements;
  const invitation = status.textContent;
  let pause, clearing, request;

  function show(message, kind = "") {
    clearTimeout(clearing);
    status.textContent = message;
    status.className = kind;
    hits.replaceChildren();
    hits.ariaBusy = false;
    reply.hidden = true;
  }

  function showReply(found) {
    show(summarise(found, limit), found.weak ? "weak" : "");
    const mark = wordMarker(found.query, stopWords);
    const server = { origin: form.dataset.origin, keyBox };
    hits.append(...found.results.map((hit) => describeHit(hit, found.query, mark, server)));
    reply.hidden = false;
    reply.lastElementChild.textContent = JSON.stringify(found, null, 2);
  }

  function cancel() {
    clearTimeout(pause);
    clearTimeout(clearing);
    request?.abort();
  }

  function showWaiting() {
    hits.ariaBusy = true;
    status.textContent = "Searching…";
    status.className = "";
    clearing = setTimeout(() => show("Searching…"), STALE_HITS_MS);
  }

  async function search(sectionToOpen) {
    cancel();
    const q = queryBox.value.trim();
    if (!sectionToOpen) history.replaceState(null, "", q ? addressOf({ q }) : location.pathname);
    if (!q) return show(invitation);
    if (keyBox?.value.trim() === "") return show("Enter a key to search these docs.");
    showWaiting();
    request = new AbortController();
    const { signal } = request;
    try {
      showReply(await askServer(`/api/docs/search?${new URLSearchParams({ q })}`, keyBox, signal));
      for (const reader of hits.querySelectorAll("details")) {
        if (reader.dataset.section === sectionToOpen) openReader(reader);
      }
    } catch (error) {
      if (!signal.aborted) show(error.message, "error");
    }
  }

  function searchFromAddress() {
    const saved = new URLSearchParams(location.hash.slice(1) || location.search);
    if (!saved.has("q")) return;
    queryBox.value = saved.get("q");
    search(saved.get("read"));
  }

  form.addEventListener("input", () => {
    cancel();
    // Each request counts against a key's limits, so private docs are not searched while the user types.
    if (keyBox) return show("Press Enter to search.");
    showWaiting();
    pause = setTimeout(search, TYPING_PAUSE_MS);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    search();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input") || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    queryBox.focus();
  });
  addEventListener("hashchange", searchFromAddress);
  searchFromAddress();
}

// A search is kept in the address's fragment, which reaches no server's log.
function addressOf(state) {
  return `${location.pathname}#${new URLSearchParams(state)}`;
}

function summarise({ count, hint }, limit) {
  if (count === 0) return "No page matches. Try other words.";
  let pages = `${count} pages match, best first.`;
  if (count === 1) pages = "1 page matches.";
  if (count === limit) pages = `The best ${count} pages.`;
  return hint ? `${hint} ${pages}` : pages;
}

async function askServer(path, keyBox, signal) {
  const key = keyBox?.value.trim();
  if (key && /[^!-~]/.test(key)) throw new Error("That is not a key: it has a space or a character outside ASCII.");
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  const response = await fetch(path, { headers, signal }).catch(() => {
    throw new Error("The server could not be reached.");
  });
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({}));
  const detail = problem.detail ?? `The server answered ${response.status}.`;
  throw new Error(`${detail} ${adviceForPeople(response)}`);
}

// A problem's own `resolution` is written for agents.
function adviceForPeople({ status, headers }) {
  if (status === 401) return "Check that you pasted the whole key, or ask the owner of these docs for a new one.";
  if (status === 403) return "Ask the owner of these docs for access.";
  const seconds = Number(headers.get("retry-after"));
  if (seconds > 90) return `Try again in ${Math.ceil(seconds / 60)} minutes.`;
  if (status === 429 || status >= 500) return "Try again in a minute.";
  return "";
}
