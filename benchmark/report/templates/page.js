"use strict";

function sortBy(heading) {
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const body = heading.closest("table").tBodies[0];
  const compare = (first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    if (!a.textContent || !b.textContent) return !a.textContent - !b.textContent; // empty cells stay last
    if ("value" in a.dataset) return direction * (a.dataset.value - b.dataset.value);
    return direction * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
  };
  body.append(...[...body.rows].sort(compare));
}

const rowsOf = (within) => [...within.querySelectorAll(".board tbody tr")];
const nameOf = (row) => row.querySelector(".name").textContent.toLowerCase();
// "forest:depth=3" and "forest (LEAKY)" are also called "forest".
const namesOf = (row) => [nameOf(row), nameOf(row).split(/[: ]/)[0]];
const methodNames = new Set(rowsOf(document).flatMap(namesOf));

// A word that is a method's name picks that method. Any other may be in a text cell, or in the table's title.
function matches(row, word) {
  if (methodNames.has(word)) return namesOf(row).includes(word);
  const texts = [row.closest(".board").querySelector("h3"), ...row.querySelectorAll("td:not(.n)")];
  return texts.some((element) => element.textContent.toLowerCase().includes(word));
}

// A row stays if it is one of the methods that are named, and has each of the other words.
function filterRows() {
  const words = document.getElementById("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const named = words.filter((word) => methodNames.has(word));
  const others = words.filter((word) => !methodNames.has(word));
  const hideLeaky = document.getElementById("clean").checked;
  const shown = new Set();
  for (const board of document.querySelectorAll(".board")) {
    for (const row of rowsOf(board)) {
      const wanted = !named.length || named.some((word) => matches(row, word));
      row.hidden = !wanted || !others.every((word) => matches(row, word));
    }
    board.hidden = (hideLeaky && board.classList.contains("leaky")) || rowsOf(board).every((row) => row.hidden);
    for (const row of board.hidden ? [] : rowsOf(board)) {
      if (!row.hidden) shown.add(`${board.id} ${nameOf(row).split(" (")[0]}`);
    }
  }
  for (const leaky of document.querySelectorAll(".leaky:not(.board)")) leaky.hidden = hideLeaky;
  document.getElementById("matches").textContent = words.length ? `Matching rows: ${shown.size}` : "";
}

// A large report stores the figures that are not yet shown as gzipped HTML.
async function unpack(holder) {
  const bytes = Uint8Array.from(atob(holder.dataset.packed), (letter) => letter.charCodeAt(0));
  delete holder.dataset.packed;
  holder.innerHTML = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).text();
  watchFigures(holder);
}

function showMethod(select) {
  select.closest("details").querySelectorAll(".detail").forEach((detail, index) => {
    detail.hidden = index !== select.selectedIndex;
    if (!detail.hidden && detail.dataset.packed) unpack(detail);
  });
}

// Paper can't be scrolled sideways, so a wide table is printed in parts, each with the rows' names.
function splitTables() {
  joinTables();
  for (const table of document.querySelectorAll("table[data-parts]:not([data-parts='1'])")) {
    for (let part = Number(table.dataset.parts) - 1; part >= 0; part--) {
      const copy = table.cloneNode(true);
      const kept = [...copy.rows[0].cells].map((cell) => cell.matches(".name") || cell.dataset.part === `${part}`);
      for (const row of copy.rows) row.replaceChildren(...[...row.cells].filter((_, column) => kept[column]));
      copy.className = "part";
      table.after(copy);
    }
    table.classList.add("whole");
  }
}

function joinTables() {
  document.querySelectorAll("table.part").forEach((part) => part.remove());
  document.querySelectorAll("table.whole").forEach((table) => table.classList.remove("whole"));
}

window.addEventListener("beforeprint", splitTables);
window.addEventListener("afterprint", joinTables);
matchMedia("print").addEventListener("change", (media) => (media.matches ? splitTables() : joinTables()));
document.addEventListener("click", ({ target }) => target.closest("th") && sortBy(target.closest("th")));
document.addEventListener("input", ({ target }) => (target.matches(".pick") ? showMethod(target) : filterRows()));

// A browser may restore the controls when the page is opened again.
window.addEventListener("pageshow", () => {
  filterRows();
  document.querySelectorAll(".pick").forEach(showMethod);
});
