// Draws the overview, and in the panel the concept, pair or document that the address names.
// Texts enter the page only as text nodes.

// The data. review.py writes each thing as a list of its fields.

const data = JSON.parse(document.getElementById("data").textContent);

const types = new Map(data.types.map(([key, name, colour, size]) => [key, { name, colour, size }]));

const byRank = new Map();
const byKey = new Map();
for (const [rank, key, type, id, name, mentions, documents, sentences, spellings, url] of data.concepts) {
  const concept = { key, type: types.get(type), id, name, mentions, documents, sentences, spellings, url };
  concept.pairsLeftOut = new Map(); // For each type of partner.
  byRank.set(rank, concept);
  byKey.set(key, concept);
}
for (const [rank, type, count] of data.pairsLeftOut) byRank.get(rank).pairsLeftOut.set(types.get(type), count);
const concepts = [...byRank.values()];

const pairs = data.pairs.map(([first, second, documents, sentences, npmi]) => (
  { concepts: [byRank.get(first), byRank.get(second)], documents, sentences, npmi }
));
const kinds = data.pairTypes.map(([first, second, size]) => {
  const both = [types.get(first), types.get(second)];
  return { types: both, name: `${both[0].name} and ${both[1].name}`, size };
});

// Two searches may both number their rows from 1, so a repeated id is told apart by a count.
const timesSeen = new Map();
const papers = data.documents.map(([id, title, journal, year, url]) => {
  const times = (timesSeen.get(id) ?? 0) + 1;
  timesSeen.set(id, times);
  return { key: times > 1 ? `${id}~${times}` : id, id, title, journal, year, url };
});

const sentences = data.sentences.map(([paper, text, shift, marks, isList]) => ({
  paper: papers[paper],
  text,
  marks: marks.map(([start, end, rank]) => ({ start: start + shift, end: end + shift, concept: byRank.get(rank) })),
  isList,
}));

// Small parts

const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const sum = (counts) => counts.reduce((total, count) => total + count, 0);
const joined = (parts) => parts.filter(Boolean).flatMap((part, index) => (index ? [" · ", part] : part));
const oneLine = (text) => text.replace(/\s+/g, " ").replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity).filter(Boolean)) {
    node.append(typeof child === "string" ? oneLine(child) : child);
  }
  return node;
}

const quiet = (tag, ...children) => element(tag, { className: "quiet" }, children);
const colourOf = (type) => `--colour:${type.colour}`;
const chip = (type) => element("span", { className: "chip", style: colourOf(type) }, type.name);
const outside = (text, href) => (href ? element("a", { href, target: "_blank", rel: "noreferrer" }, text) : text);

function nameOf(concept, className) {
  const classes = concept.id ? className : `${className} unlinked`;
  return element("span", { className: classes, style: colourOf(concept.type) }, concept.name);
}

// An address holds ids, so it means the same in a page that is made again.
const encoded = (key) => encodeURIComponent(key).replaceAll("%3A", ":").replaceAll("%2F", "/");
const addressOf = (...chosen) => `#${chosen.map(({ key }) => `concept=${encoded(key)}`).join("&")}`;

// The view: what the address does not say. Each entry of the history keeps its own, for Back and reload.

const freshView = () => ({
  search: "",
  kind: "",
  origin: "", // The link of the overview that was last followed.
  overview: { top: 0, shown: {} }, // How far it is scrolled, and how many rows each list shows.
  panel: { top: 0, shown: {} },
});
let view = history.state ?? freshView();

// Fills `list` with the first of `items`. Returns a footer that says how many of `total` are shown,
// with a button for more. The view remembers that under `name`, in its `part`.
function fill(list, items, draw, { part, name, first, total = items.length, orMore = false }) {
  const count = quiet("span");
  const button = element("button", { type: "button" });
  const nextSize = () => Math.min(items.length, list.children.length + Math.max(20, list.children.length));
  function extendTo(size) {
    const added = items.slice(list.children.length, size).map(draw);
    for (const node of added) list.append(node);
    const shown = list.children.length;
    const rest = shown === items.length ? ". The rest are not on this page." : "";
    count.textContent = `${number(shown)} of ${orMore ? "at least " : ""}${number(total)}${rest}`;
    count.hidden = shown === total;
    button.textContent = `${number(nextSize() - shown)} more`;
    button.hidden = shown === items.length;
    return added;
  }
  button.onclick = () => {
    view[part].shown[name] = nextSize();
    const [added] = extendTo(nextSize());
    const link = added.matches("a") ? added : added.querySelector("a:not([tabindex='-1'])");
    (link ?? Object.assign(added, { tabIndex: -1 })).focus();
    remember();
  };
  extendTo(view[part].shown[name] ?? first);
  return element("p", { className: "more" }, count, button);
}

// Searching

const GREEK = {
  α: "alpha", β: "beta", ß: "beta", γ: "gamma", δ: "delta", ε: "epsilon", ζ: "zeta", η: "eta", θ: "theta",
  ι: "iota", κ: "kappa", λ: "lambda", μ: "mu", ν: "nu", ξ: "xi", ο: "omicron", π: "pi", ρ: "rho",
  σ: "sigma", ς: "sigma", τ: "tau", υ: "upsilon", φ: "phi", χ: "chi", ψ: "psi", ω: "omega",
};

function plain(text) {
  const letters = text.normalize("NFKD").toLowerCase().replace(/[\p{M}\p{P}\s]/gu, "");
  return letters.replace(/[α-ωß]/g, (letter) => GREEK[letter]);
}

const [BY_NAME, BY_SPELLING, BY_PART, NO_MATCH] = [0, 1, 2, 3];

function matchOf(concept, query) {
  // The commonest spelling counts as a name. An id matches only whole, with or without its prefix.
  concept.names ??= [concept.name, concept.spellings[0], concept.id, concept.id.replace(/^.*?:/, "")].map(plain);
  concept.texts ??= [concept.name, ...concept.spellings].map(plain);
  if (concept.names.includes(query)) return BY_NAME;
  if (concept.texts.includes(query)) return BY_SPELLING;
  return concept.texts.some((text) => text.includes(query)) ? BY_PART : NO_MATCH;
}

// The concepts that match, best first, and the pairs of the chosen ones: those that have this very
// name or, if none has, all that match.
function find(text) {
  const query = plain(text);
  if (!query) return { concepts, pairs, chosen: null };
  const [named, spelled, partly] = [BY_NAME, BY_SPELLING, BY_PART].map((match) => (
    concepts.filter((concept) => matchOf(concept, query) === match)
  ));
  const matching = [...named, ...spelled, ...partly];
  const chosen = new Set(named.length ? named : matching);
  const theirs = pairs.filter((pair) => pair.concepts.some((concept) => chosen.has(concept)));
  return { concepts: matching, pairs: theirs, chosen };
}

// The overview

const main = document.querySelector("main");
const panel = document.querySelector("aside");
const searchBox = document.getElementById("search");
const kindBox = document.getElementById("kind");

function drawBars(type, found) {
  const members = found.concepts.filter((concept) => concept.type === type);
  if (!members.length) return [];
  const longest = concepts.find((concept) => concept.type === type).documents;
  function drawBar(concept) {
    const style = `--share:${(100 * concept.documents) / longest}%`;
    const link = { href: addressOf(concept), title: `${concept.name} ${concept.id}`, style };
    const count = element("span", {}, number(concept.documents));
    return element("li", {}, element("a", link, nameOf(concept, "name"), " ", count));
  }
  const list = element("ol");
  const total = found.chosen ? members.length : type.size;
  const footer = fill(list, members, drawBar, { part: "overview", name: `bars ${type.name}`, first: 7, total });
  return element("section", { style: colourOf(type) }, element("h3", {}, chip(type)), list, footer);
}

// A kind of pair is two types. This counts the pairs of these kinds the page lacks for a concept.
function leftOut(concept, wanted) {
  const own = wanted.filter((kind) => kind.types.includes(concept.type));
  const partnerTypes = own.map(({ types: [first, second] }) => (first === concept.type ? second : first));
  return sum(partnerTypes.map((type) => concept.pairsLeftOut.get(type) ?? 0));
}

function drawPairs(found) {
  const kind = kinds.find(({ name }) => name === view.kind);
  const wanted = kind ? [kind] : kinds;
  const isOfKind = (pair) => pair.concepts.every((concept, side) => concept.type === kind.types[side]);
  const held = kind ? found.pairs.filter(isOfKind) : found.pairs;
  let total = sum(wanted.map(({ size }) => size));
  let orMore = false;
  if (found.chosen) {
    // Two matching concepts may lack the same pair, so what they lack cannot be added up.
    const lacking = [...found.chosen].map((concept) => leftOut(concept, wanted)).filter(Boolean);
    total = held.length + lacking.reduce((most, count) => Math.max(most, count), 0);
    orMore = lacking.length > 1;
  }
  if (!total) return [element("p", {}, kinds.length ? "No pair matches." : data.whyNoPairs)];

  function drawPair({ concepts: [first, second], documents, npmi }) {
    const link = element("a", { href: addressOf(first, second) }, nameOf(first, "dot"), " + ", nameOf(second, "dot"));
    return element("tr", {}, [link, number(documents), npmi.toFixed(2)].map((cell) => element("td", {}, cell)));
  }
  const header = element("tr", {}, ["Pair", "Documents", "Association"].map((title) => element("th", {}, title)));
  const body = element("tbody");
  const footer = fill(body, held, drawPair, { part: "overview", name: "pairs", first: 10, total, orMore });
  return [element("table", {}, element("thead", {}, header), body), footer];
}

function drawOverview() {
  const found = find(view.search);
  main.querySelector(".types").replaceChildren(...[...types.values()].flatMap((type) => drawBars(type, found)));
  document.getElementById("pairs").replaceChildren(...drawPairs(found));
  let status = found.concepts.length ? "" : "No concept on this page matches.";
  if (found.chosen && concepts.length < sum([...types.values()].map(({ size }) => size))) {
    status += ` The search covers the ${number(concepts.length)} commonest concepts.`;
  }
  document.getElementById("no-match").textContent = status;
}

// The panel

const heading = (text) => element("h2", { tabIndex: -1 }, text);

// Cuts a sentence at the edges of its marks, which may lie inside one another.
function drawMarked({ text, marks }, chosen, withLinks) {
  const characters = [...text]; // Offsets count code points.
  const edges = new Set([0, characters.length, ...marks.flatMap(({ start, end }) => [start, end])]);
  const cuts = [...edges].sort((a, b) => a - b);
  return cuts.slice(1).map((right, index) => {
    const left = cuts[index];
    const piece = characters.slice(left, right).join("");
    const named = marks.filter(({ start, end }) => start <= left && left < end).map(({ concept }) => concept);
    const concept = named.find((candidate) => chosen.includes(candidate)) ?? named.at(-1);
    if (!concept) return piece;
    const look = { title: `${concept.type.name}: ${concept.name}`, style: colourOf(concept.type) };
    if (chosen.includes(concept)) return element("mark", look, piece);
    // Tab passes these by in a long list, where the partners above lead to the same concepts.
    const link = { href: addressOf(concept), tabIndex: chosen.length ? -1 : 0 };
    return withLinks ? element("a", { ...look, ...link }, piece) : piece;
  });
}

function drawPaper(paper, own, chosen) {
  // A title that is one of the sentences is shown once, with its marks.
  const startsWithTitle = oneLine(own[0].text).trim() === paper.title;
  const title = startsWithTitle ? drawMarked(own[0], chosen, false) : paper.title || `Document ${paper.id}`;
  const whole = chosen.length && element("a", { href: `#document=${encoded(paper.key)}` }, "All its sentences");
  const drawSentence = (sentence) => element("p", { className: "sentence" }, drawMarked(sentence, chosen, true));
  const list = element("div");
  const paging = { part: "panel", name: `paper ${paper.key}`, first: chosen.length ? 2 : 200 };
  const footer = fill(list, startsWithTitle ? own.slice(1) : own, drawSentence, paging);
  const facts = quiet("p", joined([paper.journal, paper.year, paper.title && paper.id, whole]));
  return element("article", {}, element("h4", {}, outside(title, paper.url)), facts, list, footer);
}

// As in sql/batch.sql, a pair needs two mentions that do not overlap, in a sentence that is no list.
function isEvidence({ marks, isList }, [first, second]) {
  const marksOf = (concept) => marks.filter((mark) => mark.concept === concept);
  if (!second) return marksOf(first).length > 0;
  const areApart = (a, b) => a.end <= b.start || b.end <= a.start;
  return !isList && marksOf(first).some((a) => marksOf(second).some((b) => areApart(a, b)));
}

function drawSentences(chosen, totals) {
  const held = sentences.filter((sentence) => isEvidence(sentence, chosen));
  const byPaper = new Map(held.map(({ paper }) => [paper, []]));
  for (const sentence of held) byPaper.get(sentence.paper).push(sentence);
  const fullestFirst = [...byPaper].sort(([, a], [, b]) => b.length - a.length);
  const list = element("div");
  const paging = { part: "panel", name: "papers", first: 20, total: totals.documents };
  const footer = fill(list, fullestFirst, ([paper, own]) => drawPaper(paper, own, chosen), paging);
  const all = number(totals.sentences);
  const share = held.length < totals.sentences ? `${number(held.length)} of ${all} are on this page` : all;
  return [element("h3", {}, "Sentences ", quiet("span", share)), list, footer];
}

function drawFacts(concept, more) {
  const id = concept.id ? outside(concept.id, concept.url) : "No id";
  return element("p", {}, chip(concept.type), " ", joined([id, more]));
}

function drawSpellings(concept) {
  const list = element("span");
  const drawSpelling = (text) => element("span", {}, text);
  const footer = fill(list, concept.spellings, drawSpelling, { part: "panel", name: "spellings", first: 6 });
  return element("div", { className: "spellings quiet" }, "Written as ", list, " ", footer);
}

// A row for each type, so that "patients" and the like crowd nothing out.
function drawPartners(concept) {
  const partnerIn = (pair) => pair.concepts.find((other) => other !== concept);
  function drawPartner(pair) {
    const count = quiet("span", number(pair.documents));
    return element("a", { href: addressOf(...pair.concepts) }, nameOf(partnerIn(pair), "name"), " ", count);
  }
  const own = pairs.filter((pair) => pair.concepts.includes(concept)).sort((a, b) => b.documents - a.documents);
  const rows = [...types.values()].flatMap((type) => {
    const held = own.filter((pair) => partnerIn(pair).type === type);
    const total = held.length + (concept.pairsLeftOut.get(type) ?? 0);
    if (!total) return [];
    const list = element("div");
    const footer = fill(list, held, drawPartner, { part: "panel", name: `partners ${type.name}`, first: 4, total });
    return [element("span", { className: "dot quiet", style: colourOf(type) }, type.name), element("div", {}, list, footer)];
  });
  const title = element("h3", {}, "Named with ", quiet("span", "by the documents where they share a sentence"));
  return rows.length ? [title, element("div", { className: "partners" }, rows)] : [];
}

function conceptPanel(concept) {
  const counts = `${counted(concept.mentions, "mention")} in ${counted(concept.documents, "document")}`;
  return [
    heading(concept.name),
    drawFacts(concept, counts),
    drawSpellings(concept),
    ...drawPartners(concept),
    ...drawSentences([concept], concept),
  ];
}

function pairPanel(pair) {
  return [
    heading(pair.concepts.map(({ name }) => name).join(" + ")),
    ...pair.concepts.map((concept) => drawFacts(concept, element("a", { href: addressOf(concept) }, concept.name))),
    quiet("p", `Together in ${counted(pair.documents, "document")} · association ${pair.npmi.toFixed(2)}`),
    ...drawSentences(pair.concepts, pair),
  ];
}

function paperPanel(paper) {
  const own = sentences.filter((sentence) => sentence.paper === paper);
  return [heading("One document"), quiet("p", "Its sentences that are on this page."), drawPaper(paper, own, [])];
}

function panelFor(address) {
  const fields = new URLSearchParams(address.slice(1));
  const paper = papers.find(({ key }) => key === fields.get("document"));
  if (paper) return paperPanel(paper);
  const chosen = fields.getAll("concept").map((key) => byKey.get(key));
  if (chosen.length === 1 && chosen[0]) return conceptPanel(chosen[0]);
  const pair = pairs.find((candidate) => candidate.concepts.every((concept) => chosen.includes(concept)));
  if (pair) return pairPanel(pair);
  return [heading("Not on this page"), quiet("p", "The address names something that this page does not hold.")];
}

// Moving between the two. A narrow screen shows one of them, and the window scrolls whichever it is.

const overviewIsShown = () => main.offsetParent !== null;
const panelScroller = () => (overviewIsShown() ? panel : document.scrollingElement);
const overviewLinks = () => [...main.querySelectorAll("#overview a")];
const backButton = element("button", { type: "button", className: "back", onclick: leave }, "← All concepts");
const firstType = types.values().next().value;
const topConcept = concepts.find(({ type }) => type === firstType);

function remember() {
  if (overviewIsShown()) view.overview.top = scrollY;
  view.panel.top = panelScroller().scrollTop;
  history.replaceState(view, "");
}

// Until something is chosen, the panel holds the top concept.
const isChosen = () => /^#(concept|document)=/.test(location.hash);
const panelAddress = () => (isChosen() ? location.hash : topConcept && addressOf(topConcept));

function markCurrent() {
  for (const link of overviewLinks()) link.ariaCurrent = link.hash === panelAddress() ? "true" : null;
}

function draw() {
  const address = panelAddress();
  document.body.classList.toggle("chosen", isChosen());
  searchBox.value = view.search;
  kindBox.value = view.kind;
  drawOverview();
  panel.replaceChildren(backButton, ...(address ? panelFor(address) : []));
  markCurrent();
  if (overviewIsShown()) scrollTo(0, view.overview.top);
  panelScroller().scrollTop = view.panel.top;
  if (isChosen()) panel.querySelector("h2").focus({ preventScroll: true });
  else if (view.origin) focusOrigin();
}

function focusOrigin() {
  const origin = overviewLinks().find((link) => link.hash === view.origin);
  (origin ?? searchBox).focus({ preventScroll: true });
}

function go(address) {
  remember();
  view = { ...structuredClone(view), panel: freshView().panel };
  if (address !== location.hash) history.pushState(view, "", address);
  draw();
}

function leave() {
  if (overviewIsShown()) focusOrigin();
  else go("#");
}

function filter() {
  view.search = searchBox.value;
  view.kind = kindBox.value;
  view.overview.shown = {};
  drawOverview();
  markCurrent();
  remember();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.hash === "#omissions") return document.getElementById("omissions").scrollIntoView();
  if (main.contains(link)) view.origin = link.hash;
  go(link.hash);
});
searchBox.addEventListener("keydown", (event) => {
  const [best] = event.key === "Enter" ? find(view.search).concepts : [];
  if (!best) return;
  view.origin = addressOf(best);
  go(addressOf(best));
});
searchBox.addEventListener("input", filter);
kindBox.addEventListener("input", filter);
panel.addEventListener("keydown", (event) => event.key === "Escape" && leave());

// Browsers limit how often the history may change, so a scroll is remembered when it pauses.
let pause;
document.addEventListener("scroll", () => {
  clearTimeout(pause);
  pause = setTimeout(remember, 150);
}, true);
addEventListener("beforeunload", remember);
addEventListener("popstate", () => {
  view = history.state ?? freshView();
  draw();
});

history.scrollRestoration = "manual";
kindBox.append(...kinds.map(({ name }) => element("option", { value: name }, name)));
kindBox.hidden = !kinds.length;
searchBox.hidden = false;
document.getElementById("overview").hidden = false;
draw();
