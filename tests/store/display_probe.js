// Appended to a report by test_display.c, whose steps use the event display as a reader would. A
// view is known by its position, and a place in it by the values on its axes.

const findings = [];
const display = document.getElementById('event');
display.scrollIntoView();

const say = (...words) => findings.push(words.join(' '));
const textsOf = (selector, within = display) =>
  [...within.querySelectorAll(selector)].map(node => node.textContent);
const viewAt = index => display.querySelectorAll('figure')[index];
const chartOf = index => Chart.getChart(viewAt(index).querySelector('canvas'));

// One line with all that the display says.
const look = name => say(`${name}:`, textsOf('.position, p, figcaption').join(' | '));
const legendOf = index => textsOf('.legend > span', viewAt(index)).join(' | ');
const axesOf = index =>
  Object.values(chartOf(index).scales)
    .map(({min, max}) => `${min.toFixed(1)} to ${max.toFixed(1)}`)
    .join(', ');

const press = key =>
  document.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
const click = text =>
  [...display.querySelectorAll('button')].find(button => button.textContent.includes(text)).click();

function choose(menu, option) {
  const select = display.querySelector(`select[name=${menu}]`);
  select.value = option;
  select.dispatchEvent(new Event('change', {bubbles: true}));
}

function send(type, index, x, y) {
  viewAt(index).scrollIntoView({block: 'center'});
  const {canvas, scales} = chartOf(index);
  const corner = canvas.getBoundingClientRect();
  const clientX = corner.left + scales.x.getPixelForValue(x);
  const clientY = corner.top + scales.y.getPixelForValue(y);
  document
    .elementFromPoint(clientX, clientY)
    .dispatchEvent(new PointerEvent(type, {clientX, clientY}));
}

function zoomTo(index, x, y, reach) {
  send('pointerdown', index, x - reach, y - reach);
  send('pointerup', index, x + reach, y + reach);
}

function pointAt(index, x, y) {
  send('pointermove', index, x, y);
  return textsOf('.tooltip:not([hidden]) > div', viewAt(index)).join(' | ') || 'nothing';
}

// A function from a place to its colour, "red, green, blue", as the view is now.
function pictureOf(index) {
  const {canvas, scales} = chartOf(index);
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d', {
    willReadFrequently: true,
  });
  copy.fillStyle = 'white';
  copy.fillRect(0, 0, canvas.width, canvas.height);
  copy.drawImage(canvas, 0, 0);
  return (x, y) =>
    copy
      .getImageData(scales.x.getPixelForValue(x), scales.y.getPixelForValue(y), 1, 1)
      .data.slice(0, 3)
      .join(', ');
}

// Those of the clusters in the tooltip.
const tooltipColours = () =>
  [...display.querySelectorAll('.tooltip:not([hidden]) .chip')].map(chip =>
    chip.style.backgroundColor.slice('rgb('.length, -1),
  );

// Of a hundred places from `left` to `right`, how many have each colour.
function coloursAlong(index, left, right, y, colours) {
  const picture = pictureOf(index);
  const seen = Array.from({length: 100}, (_, i) =>
    picture(left + ((right - left) * (i + 0.5)) / 100, y),
  );
  return colours.map(colour => seen.filter(one => one === colour).length);
}
