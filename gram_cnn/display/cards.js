// The styles open a mention's card while the mention has the focus. This adds what they cannot do.
const cardOf = (mention) => mention.querySelector(":scope > .card");

function open(mention) {
  mention.classList.remove("closed");
  cardOf(mention).scrollIntoView({ block: "nearest" });
}

document.addEventListener("focusin", ({ target }) => {
  const mention = target.closest(".mention");
  // A click opens it on release: scrolling sooner would move the page under the pointer.
  if (mention && !target.matches(":active")) requestAnimationFrame(() => {
    if (!mention.classList.contains("closed")) open(mention);
  });
});

document.addEventListener("focusout", ({ target }) => {
  target.closest(".mention")?.classList.remove("closed");
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("mark")) open(target.parentElement);
});

document.addEventListener("keydown", (event) => {
  const mention = event.target.closest(".mention");
  if (!mention) return;
  const mark = mention.querySelector(":scope > mark");
  const copies = event.key.toLowerCase() === "c" && (event.ctrlKey || event.metaKey);
  if (event.key === "Escape") {
    mark.focus();
    mention.classList.add("closed");
  } else if (event.key === "Enter" && event.target === mark) {
    open(mention);
  } else if (copies && getSelection().isCollapsed) {
    // The browser then copies the card's facts, as if the reader had selected them.
    open(mention);
    const facts = cardOf(mention).querySelectorAll(":scope > span");
    const last = facts[facts.length - 1];
    getSelection().setBaseAndExtent(facts[0], 0, last, last.childNodes.length);
    setTimeout(() => getSelection().collapse(mark));
  }
});
