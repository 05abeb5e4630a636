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

// A row stays if each word is in one of its text cells or in its table's title.
function filterRows() {
  const words = document.getElementById("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const hideLeaky = document.getElementById("clean").checked;
  let matches = 0;
  for (const board of document.querySelectorAll(".board")) {
    const rows = [...board.querySelectorAll("tbody tr")];
    for (const row of rows) {
      const texts = [board.querySelector("h3"), ...row.querySelectorAll("td:not(.n)")];
      const text = texts.map((element) => element.textContent).join(" ").toLowerCase();
      row.hidden = (hideLeaky && board.classList.contains("leaky")) || !words.every((word) => text.includes(word));
      matches += !row.hidden;
    }
    board.hidden = rows.every((row) => row.hidden);
  }
  for (const ranks of document.querySelectorAll("#across .leaky")) ranks.hidden = hideLeaky;
  document.getElementById("matches").textContent = words.length ? `Matching rows: ${matches}` : "";
}

function saveFigure(button) {
  const svg = new XMLSerializer().serializeToString(button.closest("figure").querySelector("svg"));
  const link = document.createElement("a");
  link.href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;
  link.download = `${button.dataset.name}.svg`;
  link.click();
}

// A large report stores the figures that are not yet shown as gzipped HTML.
function unpackShown() {
  document.querySelectorAll("details[open] [data-packed]").forEach(async (holder) => {
    if (holder.closest(".detail[hidden]")) return;
    const bytes = Uint8Array.from(atob(holder.dataset.packed), (letter) => letter.charCodeAt(0));
    delete holder.dataset.packed;
    holder.innerHTML = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).text();
  });
}

function showMethod(select) {
  select.closest("details").querySelectorAll(".detail").forEach((detail, index) => {
    detail.hidden = index !== select.selectedIndex;
  });
  unpackShown();
}

document.addEventListener("toggle", unpackShown, true);
document.addEventListener("click", ({ target }) => {
  if (target.closest("th")) sortBy(target.closest("th"));
  if (target.matches(".save")) saveFigure(target);
});
document.addEventListener("input", ({ target }) => (target.matches(".pick") ? showMethod(target) : filterRows()));

// A browser may restore the controls when the page is opened again.
window.addEventListener("pageshow", () => {
  filterRows();
  document.querySelectorAll(".pick").forEach(showMethod);
});
