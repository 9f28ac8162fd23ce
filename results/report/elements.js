// Page elements. Text only ever enters as text nodes, so no label or message becomes markup.

const report = JSON.parse(document.getElementById('data').textContent);

// Petroff's palette, which readers with a colour-vision deficiency can tell apart.
const COLOURS = [
  '#3f90da',
  '#bd1f01',
  '#ffa90e',
  '#832db6',
  '#94a4a2',
  '#a96b59',
  '#e76300',
  '#b9ac70',
  '#717581',
  '#92dadd',
];
const colourAt = index => COLOURS[index % COLOURS.length];

const runs = report.runs.map((run, index) => {
  const about = run.about[0];
  const place = report.runs.every(other => other.path === run.path) ? 'run ' : `${run.path}:`;
  const name = about.label ?? `${about.pipeline} (${place}${about.run})`;
  return {...run, about, name, colour: colourAt(index)};
});

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter(child => child || child === 0));
  return node;
}

const element = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svgElement = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

const card = (...children) => element('div', {class: 'card'}, children);
// As many columns of at least this width as fit.
const grid = (width, ...children) =>
  element(
    'div',
    {
      class: 'grid',
      style: `grid-template-columns: repeat(auto-fill, minmax(min(${width}px, 100%), 1fr))`,
    },
    children,
  );
// The same for cards of unlike heights, which flow down the columns.
const columns = (width, cards) =>
  element('div', {class: 'columns', style: `column-width: ${width}px`}, cards);
const note = (...children) => element('p', {class: 'note'}, children);
const caption = (title, remark) =>
  element(
    'figcaption',
    {title: [title, remark].filter(Boolean).join(': ')},
    title,
    remark && element('small', {}, remark),
  );
const chip = colour => element('span', {class: 'chip', style: `background: ${colour}`});
const runName = run => [chip(run.colour), run.name];

// Cells of the columns from `firstNumber` on are aligned as numbers.
function table(headings, rows, firstNumber = Infinity) {
  const row = (tag, cells) =>
    element(
      'tr',
      {},
      cells.map((cell, column) =>
        element(tag, column >= firstNumber ? {class: 'number'} : {}, cell),
      ),
    );
  return element(
    'table',
    {},
    element('thead', {}, row('th', headings)),
    element(
      'tbody',
      {},
      rows.map(cells => row('td', cells)),
    ),
  );
}

// The content is made when it is first opened.
function folded(title, makeContent) {
  const details = element('details', {}, element('summary', {}, title));
  details.addEventListener(
    'toggle',
    () => {
      details.append(makeContent());
      drawPlots();
    },
    {once: true},
  );
  return details;
}

// A view that is made again whenever one of its menus, {label, options, initial}, changes.
function withMenus(menus, makeView) {
  const view = element('div', {});
  const selects = menus.map(menu => {
    const select = element(
      'select',
      {},
      menu.options.map(option => element('option', {}, option)),
    );
    select.selectedIndex = Math.max(0, menu.initial ?? 0);
    return select;
  });
  const update = () => {
    view.querySelectorAll('canvas').forEach(canvas => Chart.getChart(canvas)?.destroy());
    view.replaceChildren();
    fill(view, {}, [makeView(...selects.map(select => select.selectedIndex))]);
  };
  const controls = element(
    'div',
    {class: 'controls'},
    menus.map(
      (menu, i) => menu.options.length > 1 && element('label', {}, `${menu.label} `, selects[i]),
    ),
  );
  controls.addEventListener('change', () => {
    update();
    drawPlots();
  });
  update();
  return element('div', {}, controls, view);
}

const unique = values => [...new Set(values)];
const sum = values => values.reduce((total, value) => total + value, 0);

// A Map from each key to its rows, in the order of first appearance.
function groupBy(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return groups;
}

// Lines up arrays of rows: for each key, every array's row, or undefined where it has none.
function align(arrays, keyOf) {
  const groups = arrays.map(rows => groupBy(rows, keyOf));
  return unique(groups.flatMap(group => [...group.keys()])).map(key =>
    groups.map(group => group.get(key)?.[0]),
  );
}

const alignRuns = (name, keyOf) =>
  align(
    runs.map(run => run[name]),
    keyOf,
  );

function formatNumber(value, digits = 4) {
  if (!Number.isFinite(value)) return '–';
  const size = Math.abs(value);
  if (size >= 1e12 || (size > 0 && size < 1e-4))
    return Number(value.toPrecision(digits)).toExponential();
  const rounded = size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits));
  return rounded.toLocaleString('en', {maximumFractionDigits: 12});
}

// The error to two digits, and the value to the same place.
function formatWithError(value, error) {
  if (!(error > 0)) return formatNumber(value);
  const places = Math.min(12, Math.max(0, 1 - Math.floor(Math.log10(error))));
  return `${value.toFixed(places)} ± ${error.toFixed(places)}`;
}
