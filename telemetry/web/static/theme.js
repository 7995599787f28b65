// Follows the system's light or dark mode, unless the button chooses one.

import { drawCharts } from "../assets/charts.js";

const THEMES = ["system", "light", "dark"];

export function offerThemes(button) {
  let index = Math.max(THEMES.indexOf(localStorage.getItem("theme")), 0);
  const apply = () => {
    document.documentElement.style.colorScheme = index ? THEMES[index] : "";
    button.textContent = `Theme: ${THEMES[index]}`;
    drawCharts();
  };
  button.addEventListener("click", () => {
    index = (index + 1) % THEMES.length;
    localStorage.setItem("theme", THEMES[index]);
    apply();
  });
  apply();
}
