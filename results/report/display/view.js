// A picture with axes, a tooltip and zoom. Chart.js draws only the axes, since an event has far too
// many objects to be its points. They are drawn by layers, the last on top. A layer has
//   paint(ctx, at)           where at.x() and at.y() turn coordinates into pixels;
//   pick(x, y, at)           its item under that pixel, if any;
//   highlight(ctx, item, at) and describe(item), the lines of the tooltip.

const MARGIN = {left: 54, bottom: 42, top: 8, right: 14}; // pixels around the plotted area
const NO_PADDING = {paddingTop: 0, paddingRight: 0, paddingBottom: 0, paddingLeft: 0};
const LEAST_DRAG = 6;

// Views with the same zoom move together, and show each other's pointer.
const newZoom = () => ({box: null, views: []});

function setZoom(zoom, box) {
  zoom.box = box;
  for (const view of zoom.views) view.redraw();
}

function transformOf({x, y}, width, height, isZoomed) {
  const [xScale, yScale] = [width / (x[1] - x[0]), height / (y[1] - y[0])];
  return {
    width,
    height,
    xScale,
    yScale,
    isZoomed,
    x: value => (value - x[0]) * xScale,
    y: value => (y[1] - value) * yScale,
    valueAt: (across, down) => [x[0] + across / xScale, y[1] - down / yScale],
  };
}

// A zoom keeps the picture's proportions, so that circles stay round.
function draggedBox(from, to, at) {
  const share = Math.max(Math.abs(to.x - from.x) / at.width, Math.abs(to.y - from.y) / at.height);
  const [width, height] = [share * at.width, share * at.height];
  const [left, top] = [(from.x + to.x - width) / 2, (from.y + to.y - height) / 2];
  const [low, high] = [at.valueAt(left, top + height), at.valueAt(left + width, top)];
  return {x: [low[0], high[0]], y: [low[1], high[1]]};
}

function axesChart(canvas, titles, box, paint) {
  const fixed = (name, size) =>
    axis({
      title: titles[name],
      min: box[name][0],
      max: box[name][1],
      afterFit: scale => Object.assign(scale, size, NO_PADDING),
    });
  return new Chart(canvas, {
    type: 'scatter',
    options: {
      events: [],
      layout: {autoPadding: false, padding: {top: MARGIN.top, right: MARGIN.right}},
      scales: {x: fixed('x', {height: MARGIN.bottom}), y: fixed('y', {width: MARGIN.left})},
      plugins: {legend: {display: false}},
    },
    plugins: [
      {
        id: 'layers',
        afterDraw({ctx, chartArea: {left, top, width, height}}) {
          ctx.save();
          ctx.translate(left, top);
          ctx.beginPath();
          ctx.rect(0, 0, width, height);
          ctx.clip();
          paint(ctx, width, height);
          ctx.restore();
        },
      },
    ],
  });
}

function showTooltip(tooltip, lines, {clientX, clientY}) {
  tooltip.replaceChildren(...lines.map(text => element('div', {}, text)));
  tooltip.hidden = lines.length === 0;
  const beside = (place, size, room) => (place + size + 24 < room ? place + 16 : place - size - 16);
  tooltip.style.left = `${Math.max(0, beside(clientX, tooltip.offsetWidth, innerWidth))}px`;
  tooltip.style.top = `${Math.max(0, beside(clientY, tooltip.offsetHeight, innerHeight))}px`;
}

// `whole` is {x: [low, high], y: [low, high]}, `titles` {x, y}, and `shape` width over height.
function eventView({heading, legend, whole, titles, shape, zoom, layers}) {
  const canvas = element('canvas', {role: 'img', 'aria-label': heading.title});
  const overlay = element('canvas', {class: 'overlay'});
  const tooltip = element('div', {class: 'tooltip', role: 'tooltip', hidden: ''});
  const {top, right, bottom, left} = MARGIN;
  const area = element(
    'div',
    {
      class: 'area',
      style: `aspect-ratio: ${shape}; margin: ${top}px ${right}px ${bottom}px ${left}px`,
    },
    element('div', {style: `inset: -${top}px -${right}px -${bottom}px -${left}px`}, canvas),
    overlay,
  );
  let chart, at, dragStart;

  function clearOverlay() {
    overlay.width = at.width * devicePixelRatio;
    overlay.height = at.height * devicePixelRatio;
    tooltip.hidden = true;
    const ctx = overlay.getContext('2d');
    ctx.scale(devicePixelRatio, devicePixelRatio);
    ctx.strokeStyle = ctx.fillStyle = INK;
    return ctx;
  }

  const view = {
    clearOverlay,
    redraw() {
      for (const [name, [min, max]] of Object.entries(zoom.box ?? whole))
        Object.assign(chart.options.scales[name], {min, max});
      chart.update();
      clearOverlay();
    },
    mark([x, y]) {
      const ctx = clearOverlay();
      ctx.fillStyle = `${INK}66`;
      ctx.fillRect(at.x(x), 0, 1, at.height);
      ctx.fillRect(0, at.y(y), at.width, 1);
    },
  };

  function pixelOf({clientX, clientY}) {
    const corner = area.getBoundingClientRect();
    return {x: clientX - corner.left, y: clientY - corner.top};
  }

  function point(pointer) {
    const {x, y} = pixelOf(pointer);
    for (const other of zoom.views) if (other !== view) other.mark(at.valueAt(x, y));
    const ctx = clearOverlay();
    if (dragStart)
      return ctx.strokeRect(dragStart.x, dragStart.y, x - dragStart.x, y - dragStart.y);
    for (const layer of [...layers].reverse()) {
      const item = layer.pick(x, y, at);
      if (!item) continue;
      layer.highlight(ctx, item, at);
      return showTooltip(tooltip, layer.describe(item), pointer);
    }
  }

  function endDrag(pointer) {
    const [from, to] = [dragStart, pixelOf(pointer)];
    dragStart = null;
    if (from && Math.hypot(to.x - from.x, to.y - from.y) >= LEAST_DRAG)
      setZoom(zoom, draggedBox(from, to, at));
  }

  overlay.addEventListener('pointermove', point);
  overlay.addEventListener(
    'pointerdown',
    pointer => pointer.button || (dragStart = pixelOf(pointer)),
  );
  overlay.addEventListener('pointerup', endDrag);
  overlay.addEventListener('pointerleave', pointer => {
    endDrag(pointer);
    for (const one of zoom.views) one.clearOverlay();
  });
  overlay.addEventListener('dblclick', () => setZoom(zoom, null));
  waitingPlots.push(() => {
    chart = axesChart(canvas, titles, zoom.box ?? whole, (ctx, width, height) => {
      at = transformOf(zoom.box ?? whole, width, height, Boolean(zoom.box));
      for (const layer of layers) {
        ctx.save();
        layer.paint(ctx, at);
        ctx.restore();
      }
    });
    zoom.views.push(view);
  });
  return element(
    'figure',
    {class: 'card view', style: `--shape: ${shape}`},
    heading,
    area,
    element(
      'div',
      {class: 'legend'},
      legend.filter(Boolean).map(entry => element('span', {}, entry)),
    ),
    tooltip,
  );
}

// ---- For layers ----

const INK = '#1c2430';
const GREY = '#98a2b3';

// The nearest item within `reach`. Of equals it takes the last, which is on top.
function nearest(items, reach, distanceOf) {
  let found;
  for (const item of items) {
    const distance = distanceOf(item);
    if (distance <= reach) [found, reach] = [item, distance];
  }
  return found;
}

function traceCircle(ctx, x, y, radius) {
  ctx.moveTo(x + radius, y);
  ctx.arc(x, y, radius, 0, 2 * Math.PI);
}

const largest = (items, sizeOf, least = 0) =>
  items.reduce((most, item) => Math.max(most, Math.abs(sizeOf(item))), least);
const counted = (count, word, plural = `${word}s`) =>
  `${formatNumber(count)} ${count === 1 ? word : plural}`;
const bold = text => element('strong', {}, text);

// "pT 1.2 GeV, η 0.3" from [name, value, unit] for each; those without a value are left out.
const quantities = (...all) =>
  all
    .filter(([, value]) => Number.isFinite(value))
    .map(([name, value, unit]) => [name, formatNumber(value), unit].filter(Boolean).join(' '))
    .join(', ');
const direction = ({eta, phi}) => quantities(['η', eta], ['φ', phi, 'rad']);
