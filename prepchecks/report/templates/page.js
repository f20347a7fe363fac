"use strict";
const FIRST_CARDS = 50;
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const textOf = (nodes) => nodes.map((node) => node.textContent).join("\n").toLowerCase();
const [search, rule, state, results] = ["search", "rule", "status", "results"].map(byId);

// The lines to paste name the target and the excluded columns, so they are not searched.
const cards = all("article").map((node) => {
  const reasons = all(".reason", node);
  const rules = reasons.map((reason) => reason.dataset.rule.toLowerCase());
  const text = [textOf(all(".name, .badge, .why", node)), ...rules].join("\n");
  return { node, reasons, text, names: namesIn(node) };
});
const sections = all("section", results).map((node) => ({ node, names: namesIn(node) }));
const chipLists = all("ul", results).map((list) =>
  all("li", list).map((node) => ({ node, names: [nameOf(node)] })),
);
let most = FIRST_CARDS;

function nameOf(node) {
  return node.firstChild.textContent.trim().toLowerCase();
}

function namesIn(root) {
  return all(".name, li", root).map(nameOf);
}

// Puts the items that have the exact name first, then those with it in a name, then the rest.
function bestFirst(items, wanted) {
  const rank = ({ names }) => (names.includes(wanted) ? 0 : names.some((name) => name.includes(wanted)) ? 1 : 2);
  const sorted = wanted ? items.toSorted((one, other) => rank(one) - rank(other)) : items;
  const nodes = sorted.map(({ node }) => node);
  const parent = nodes[0]?.parentNode;
  if (nodes.some((node, at) => node !== (at ? nodes[at - 1].nextElementSibling : parent.firstElementChild))) {
    parent.prepend(...nodes);
  }
  return sorted;
}

function chosen({ dataset }) {
  return (!rule.value || dataset.rule === rule.value) && (!state.value || dataset.status === state.value);
}

function filterCards(wanted) {
  let count = 0;
  for (const { node, reasons, text } of bestFirst(cards, wanted)) {
    node.hidden = !(text.includes(wanted) && reasons.some(chosen));
    if (!node.hidden) node.classList.toggle("later", ++count > most);
  }
  if (cards.length) {
    const [some, total] = [count, cards.length].map((n) => n.toLocaleString("en"));
    const noun = cards.length === 1 ? "card" : "cards";
    byId("count").value = count < cards.length ? `${some} of ${total} ${noun}` : `${total} ${noun}`;
    byId("more").hidden = count <= most;
    byId("more").textContent = `Show all ${some} cards`;
  }
  return count;
}

function filterList(list, wanted) {
  for (const group of all(".group", list)) {
    const whole = textOf(all("p", group)).includes(wanted);
    const names = all("li", group);
    for (const name of names) name.hidden = !(whole || textOf([name]).includes(wanted));
    group.hidden = !(chosen(group) && (whole || names.some((name) => !name.hidden)));
  }
  list.hidden = all(".group", list).every((group) => group.hidden);
  return !list.hidden;
}

function update() {
  const wanted = search.value.trim().toLowerCase();
  const count = filterCards(wanted);
  const lists = all(".list").filter((list) => filterList(list, wanted));
  for (const items of [sections, ...chipLists]) bestFirst(items, wanted);
  const menus = [rule, state].filter((menu) => menu.value).map((menu) => menu.selectedOptions[0].text);
  const filters = [...(wanted ? [`“${search.value.trim()}”`] : []), ...menus];
  byId("reset").hidden = byId("filtered").hidden = !filters.length;
  const shown = byId("count").value || "part of the lists";
  byId("filtered").textContent = `A filter is on: ${filters.join(", ")}. This copy shows ${shown}.`;
  byId("nothing").hidden = Boolean(count || lists.length || !filters.length);
  for (const step of all("#funnel button")) step.setAttribute("aria-pressed", step.value === rule.value);
}

function filterAnew() {
  most = FIRST_CARDS;
  update();
  // Not scrollIntoView, which would also scroll the notebook around the page.
  scrollBy(0, results.getBoundingClientRect().top - byId("filters").offsetHeight);
}

function showAll() {
  const next = document.querySelector("article.later:not([hidden])");
  most = Infinity;
  update();
  next.focus();
}

function copy(button) {
  // The asynchronous clipboard is closed to a notebook's sandboxed frame.
  getSelection().selectAllChildren(button.previousElementSibling);
  button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

for (const line of all(".paste")) {
  line.append(Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" }));
}
document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  if (button.closest(".paste")) return copy(button);
  if (button.id === "more") return showAll();
  if (button.id === "reset") search.value = rule.value = state.value = "";
  else rule.value = rule.value === button.value ? "" : button.value;
  filterAnew();
  results.focus({ preventScroll: true }); // the button is now hidden, or has scrolled away
});
byId("filters").addEventListener("input", filterAnew);
addEventListener("pageshow", update); // a browser restores the filters after going back
byId("filters").hidden = !sections.length;
update();
