// One hit of a search: its title, what the agent gets, and a reader for its section.
function describeHit({ title, section, anchor, excerpt, content, route, url }, query, mark, { origin, keyBox }) {
  const address = anchor ? `${route}#${anchor}` : route;
  const reader = sectionReader(route, anchor ?? section, address, mark, keyBox);

  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.replaceState(null, "", event.currentTarget.href);
    openReader(reader);
  }

  // On this server a page is a plain file, which has no anchors and may need a key. So the title opens the reader.
  let link = { href: anchor ? `${url}#${anchor}` : url };
  if (url.startsWith(`${origin}/`) && url.endsWith(".md")) {
    link = { href: addressOf({ q: query, read: address }), onclick };
  }
  const name = element("a", link, element("bdi", {}, title));
  const place = section && element("span", {}, " › ", element("bdi", {}, section));
  return element(
    "li",
    {},
    element("h3", {}, name, place),
    element("p", { class: "excerpt", dir: "auto" }, ...mark(excerpt)),
    content && element("pre", { class: "content", tabindex: 0 }, ...mark(content)),
    reader,
  );
}

function sectionReader(route, section, address, mark, keyBox) {
  const path = (route.slice(1) || "index").split("/").map(encodeURIComponent).join("/");
  const block = element("pre", { tabindex: 0 });
  const wholePage = element("button", { hidden: "", onclick: () => read() }, "Show the whole page");
  let isLoaded = false;

  async function read(part) {
    block.className = "";
    block.textContent = "Loading…";
    const query = part ? `?${new URLSearchParams({ section: part })}` : "";
    try {
      const { markdown } = await askServer(`/api/docs/pages/${path}.json${query}`, keyBox);
      block.replaceChildren(...mark(markdown));
      wholePage.hidden = !part;
      isLoaded = true;
    } catch (error) {
      block.className = "error";
      block.textContent = error.message;
    }
  }

  function ontoggle({ target }) {
    if (target.open && !isLoaded) read(section);
  }

  const summary = element("summary", {}, "Read ", element("code", { dir: "ltr" }, address));
  return element("details", { ontoggle, "data-section": address }, summary, block, wholePage);
}

function openReader(reader) {
  reader.open = true;
  reader.scrollIntoView({ block: "center" });
  reader.querySelector("pre").focus({ preventScroll: true });
}

const MAX_MARKED_WORDS = 20;
const MAX_MARKS = 500;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

// Returns a function that splits a text into strings and <mark> elements for the query's words.
function wordMarker(query, stopWords) {
  const segments = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(query.toLowerCase())];
  const words = segments.filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment);
  const patterns = words.filter((word) => !stopWords.includes(word)).map(wordPattern);
  if (patterns.length === 0) return (text) => [text];
  const anyWord = new RegExp(patterns.slice(0, MAX_MARKED_WORDS).join("|"), "giu");

  return (text) => {
    const parts = [];
    let end = 0;
    for (const found of text.matchAll(anyWord)) {
      if (parts.length === 2 * MAX_MARKS) break;
      parts.push(text.slice(end, found.index), element("mark", {}, found[0]));
      end = found.index + found[0].length;
    }
    return [...parts, text.slice(end)];
  };
}

// Matches the word and, roughly, its other English forms.
function wordPattern(word) {
  const stem = word.replace(/(?<=.{4})(ing|ies|ed|es|s|e|y)$/, "");
  const escaped = stem.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  if (UNSPACED.test(word)) return escaped;
  const ending = stem.length < 4 ? "s?" : "\\p{sc=Latin}{0,4}";
  return `(?<!\\p{sc=Latin})${escaped}${ending}(?!\\p{sc=Latin})`;
}
