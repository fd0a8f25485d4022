// Two small charts: memories saved and tokens injected, by day.

import { get } from "./api.js";
import { byId, element, fill } from "./dom.js";
import { dayName, midnight, number } from "./wording.js";

const DAYS = 30;

export async function drawActivity(project, signal) {
  const midnights = Array.from({ length: DAYS + 1 }, (_, at) => midnight(DAYS - 1 - at));
  const days = await get("activity", { project, midnights: midnights.map((each) => each / 1000) }, signal);
  const names = midnights.map(dayName);
  fill(
    byId("activity"),
    element("h2", `Last ${DAYS} days`),
    chart(
      "saved",
      "Memories saved",
      "",
      names,
      days.map((day) => day.memories),
    ),
    chart(
      "injected",
      "Tokens injected (estimate)",
      "≈ ",
      names,
      days.map((day) => day.estimated_tokens),
    ),
  );
}

function chart(style, title, sign, dayNames, values) {
  const highest = Math.max(...values);
  const readings = values.map((value, at) => `${dayNames[at]}: ${sign}${number(value)}`);
  const bars = values.map((value, at) => {
    const bar = element(value ? "span" : "span.none", { title: readings[at] });
    bar.style.setProperty("--share", value / (highest || 1));
    return bar;
  });
  const spoken = readings.filter((_, at) => values[at]).join("; ") || "none";
  const sum = values.reduce((total, value) => total + value, 0);
  return element(
    `figure.chart.${style}`,
    element("figcaption", element("b", (sum ? sign : "") + number(sum)), element("span", title)),
    element("div.bars", { role: "img", "aria-label": `${title} by day. ${spoken}` }, bars),
  );
}
