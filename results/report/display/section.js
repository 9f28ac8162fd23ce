// The event display: its menus, buttons and keys.

const PT_CUTS = [0, 0.5, 1, 2, 5]; // GeV
const MANY_TRACKS = 2000; // more would be a solid disc, so the display starts with a cut on pT

// A menu of fewer than two options is hidden.
function changingMenu(name, onChange) {
  const select = element('select', {name});
  const label = element('label', {}, `${name} `, select);
  select.addEventListener('change', () => onChange(select.selectedIndex));
  const offer = (options, chosen) => {
    select.replaceChildren(...options.map(option => element('option', {}, option)));
    select.selectedIndex = chosen;
    label.hidden = options.length < 2;
  };
  return {label, offer};
}

const layersOf = ({calorimeters}) =>
  [...groupBy(calorimeters, one => one.source)].flatMap(([source, [{cells}]]) =>
    unique(cells.map(cell => cell.layer))
      .sort()
      .map(layer => ({source, layer, name: `${source}: ${layer}`})),
  );

function displaySection() {
  const shown = runs.filter(run => run.display.events.length > 0);
  if (shown.length === 0) return null;
  let [run, index, event, layers, layer, minPt] = [shown[0], 0];
  const zooms = new Map();
  const zoomOf = name => zooms.get(name) ?? zooms.set(name, newZoom()).get(name);
  const content = element('div', {});
  const position = element('span', {class: 'position'});

  function draw() {
    content.querySelectorAll('canvas').forEach(canvas => Chart.getChart(canvas)?.destroy());
    for (const zoom of zooms.values()) zoom.views = [];
    content.replaceChildren();
    fill(content, {}, [
      eventNotes(run, run.display.events[index], event),
      event.trackers.map(
        one =>
          one.hits.length > 0 && trackerViews(one, event.trackers.length === 1, minPt ?? 0, zoomOf),
      ),
      etaPhiViews(event, layer, zoomOf('η–φ')),
    ]);
  }

  function load() {
    const {events} = run.display;
    event = readEvent(run, index);
    const tracks = event.trackers.flatMap(one => (one.hits.length ? one.tracks : []));
    if (tracks.length > MANY_TRACKS) minPt ??= 1;
    layers = [undefined, ...layersOf(event)];
    layer = layers.find(one => one?.name === layer?.name);
    runMenu.offer(
      shown.map(one => one.name),
      shown.indexOf(run),
    );
    eventMenu.offer(events, index);
    ptMenu.offer(
      tracks.length ? PT_CUTS.map(pt => (pt ? `pT ≥ ${pt} GeV` : 'all')) : [],
      PT_CUTS.indexOf(minPt ?? 0),
    );
    layerMenu.offer(
      layers.length > 2 ? layers.map(one => one?.name ?? 'all') : [],
      layers.indexOf(layer),
    );
    previous.disabled = index === 0;
    next.disabled = index === events.length - 1;
    position.textContent = `${index + 1} of ${events.length}; --event chooses others`;
    draw();
  }

  // The page does not shrink, which would move the buttons from under the pointer.
  const andShow = change => value => {
    content.style.minHeight = `${Math.min(content.offsetHeight, innerHeight)}px`;
    change(value);
    drawPlots();
  };
  const goTo = andShow(wanted => {
    if (!run.display.events[wanted]) return;
    index = wanted;
    zooms.clear();
    load();
  });
  const eventMenu = changingMenu('Event', goTo);
  // Another run shows the same event with the same zoom, if it has it.
  const runMenu = changingMenu(
    'Run',
    andShow(choice => {
      index = Math.max(0, shown[choice].display.events.indexOf(run.display.events[index]));
      run = shown[choice];
      load();
    }),
  );
  const ptMenu = changingMenu(
    'Tracks',
    andShow(choice => {
      minPt = PT_CUTS[choice];
      draw();
    }),
  );
  const layerMenu = changingMenu(
    'Layer',
    andShow(choice => {
      layer = layers[choice];
      draw();
    }),
  );
  const [previous, next] = [
    ['← Previous', -1],
    ['Next →', 1],
  ].map(([text, step]) => {
    const button = element('button', {type: 'button'}, text);
    button.addEventListener('click', () => goTo(index + step));
    return button;
  });

  document.addEventListener('keydown', key => {
    const step = {ArrowLeft: -1, ArrowRight: 1}[key.key];
    const {top, bottom} = content.getBoundingClientRect();
    const isModified = key.altKey || key.ctrlKey || key.metaKey || key.shiftKey;
    if (!step || isModified || bottom < 0 || top > innerHeight) return;
    key.preventDefault(); // a menu that has the focus would change too
    goTo(index + step);
  });

  load();
  return [
    element(
      'div',
      {class: 'controls stepping'},
      previous,
      next,
      eventMenu.label,
      position,
      runMenu.label,
      ptMenu.label,
      layerMenu.label,
    ),
    content,
  ];
}
