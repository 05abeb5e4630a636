"use strict";

const drawings = new WeakMap();

function draw(figure) {
  if (!drawings.has(figure)) {
    const spec = JSON.parse(figure.querySelector("script").textContent);
    const drawing = vegaEmbed(figure.querySelector(".chart"), spec, { actions: false, renderer: "svg" });
    drawings.set(figure, drawing.then(({ view }) => {
      figure.classList.add("drawn");
      figure.style.setProperty("--width", `${figure.querySelector("svg").getAttribute("width")}px`);
      return view;
    }));
  }
  return drawings.get(figure);
}

const nearView = new IntersectionObserver(
  (changes) => changes.filter((change) => change.isIntersecting).forEach((change) => draw(change.target)),
  { rootMargin: "800px" },
);

function watchFigures(within) {
  within.querySelectorAll("figure[data-name]").forEach((figure) => nearView.observe(figure));
}

// Paper can't be clicked or scrolled: open what is folded, and draw all that is not hidden.
function prepareToPrint() {
  for (const folded of document.querySelectorAll("details:not([open])")) {
    folded.open = true;
    folded.classList.add("opened-to-print");
  }
  for (const figure of document.querySelectorAll("figure[data-name]")) {
    if (!figure.closest("[hidden]")) draw(figure);
  }
}

function foldAgain() {
  for (const opened of document.querySelectorAll(".opened-to-print")) {
    opened.open = false;
    opened.classList.remove("opened-to-print");
  }
}

async function saveFigure(button) {
  const figure = button.closest("figure");
  const link = document.createElement("a");
  link.href = await (await draw(figure)).toImageURL(button.dataset.form, button.dataset.form === "png" ? 2 : 1);
  link.download = `${figure.dataset.name}.${button.dataset.form}`;
  link.click();
}

watchFigures(document);
window.addEventListener("beforeprint", prepareToPrint);
window.addEventListener("afterprint", foldAgain);
matchMedia("print").addEventListener("change", ({ matches }) => matches && prepareToPrint());
document.addEventListener("click", ({ target }) => target.matches(".save") && saveFigure(target));
