// Scans and tunes, whose every point is a run.

// Each point's parameters and results, by run number, and the results that there are.
function pointsOf(run) {
  const results = [...run.point_metrics, ...run.point_rows];
  const ambiguous = name =>
    unique(results.filter(row => row.name === name).map(row => row.node)).length > 1;
  const titles = new Map(unique(results.map(row => row.name)).map(name => [name, ambiguous(name)]));
  const titleOf = ({node, name, unit}) =>
    (titles.get(name) ? `${node}: ` : '') + axisTitle(name, unit);
  const settings = groupBy(run.scan, row => row.run);
  const points = new Map(
    [...groupBy(results, row => row.run)].map(([number, rows]) => [
      number,
      {
        number,
        settings: settings.get(number) ?? [],
        results: new Map(rows.map(row => [titleOf(row), row])),
      },
    ]),
  );
  // Results that the parameters move come first. The test events would move them all.
  const tests = new Set(run.tune.filter(row => row.sample === 'test').map(row => row.run));
  const alike = [...points.values()].filter(point => !tests.has(point.number));
  const varies = title => unique(alike.map(point => point.results.get(title)?.value)).length > 1;
  const all = unique(results.map(titleOf));
  return {points, quantities: [...all.filter(varies), ...all.filter(title => !varies(title))]};
}

// What a plot shows at first: a metric or a decision called efficiency, and its price.
const GAIN = /(^|: )efficiency($|: )/;
const PRICE = /(^|: )(fake rate|rate \[Hz\])$/;

function quantityMenu(label, quantities, preferred, otherwise) {
  const found = quantities.findIndex(title => preferred.test(title));
  return {
    label,
    options: quantities,
    initial: found >= 0 ? found : Math.min(otherwise, quantities.length - 1),
  };
}

const settingText = ({parameter, value}) =>
  `${parameter} = ${typeof value === 'number' ? formatNumber(value) : value}`;
const aboutPoint = point => [
  `run ${point.number}`,
  ...point.settings.slice(0, 12).map(settingText),
];

function tradeOff(points, xTitle, yTitle) {
  return points
    .filter(point => point?.results.has(xTitle) && point.results.has(yTitle))
    .map(point => {
      const [x, y] = [point.results.get(xTitle).value, point.results.get(yTitle).value];
      return {x, y, about: [`${formatNumber(x)}, ${formatNumber(y)}`, ...aboutPoint(point)]};
    });
}

function rangeAround(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = 0.1 * (most - least) || 0.01 * Math.abs(most) || 1;
  return values.length ? {min: least - margin, max: most + margin} : {};
}

// The axes hold the points of the `framed` datasets.
function tradeOffPlot(title, xTitle, yTitle, datasets, framed = datasets) {
  const points = framed.flatMap(dataset => dataset.data);
  return scatterPlot({
    title,
    height: 340,
    datasets: datasets.filter(dataset => dataset.data.length > 0),
    scales: {
      x: axis({title: xTitle, ...rangeAround(points.map(point => point.x))}),
      y: axis({title: yTitle, ...rangeAround(points.map(point => point.y))}),
    },
  });
}

// One line for each setting of the other parameters; too many for a legend are shades of one hue.
function scanPlot(run, points, parameter, quantity) {
  const valueOf = point => point.settings.find(row => row.parameter === parameter)?.value;
  const others = point =>
    point.settings
      .filter(row => row.parameter !== parameter)
      .map(settingText)
      .join(', ');
  const values = unique(points.map(valueOf));
  const named = values.some(value => typeof value !== 'number');
  const lines = [
    ...groupBy(
      points.filter(point => point.results.has(quantity)),
      others,
    ),
  ];
  const datasets = lines.map(([label, members], index) => {
    const data = members
      .map(point => {
        const {value, error} = point.results.get(quantity);
        return {
          x: named ? values.indexOf(valueOf(point)) : valueOf(point),
          y: value,
          error: error ?? 0,
          about: [formatWithError(value, error), ...aboutPoint(point)],
        };
      })
      .sort((a, b) => a.x - b.x);
    const few = lines.length <= 6;
    const colour = few ? colourAt(index) : `hsl(210 70% ${80 - (60 * index) / lines.length}%)`;
    return markers(few ? label || undefined : undefined, colour, data, {
      showLine: !named,
      borderWidth: 1.2,
      withBars: few,
    });
  });
  const unit = run.cuts.find(cut => parameter.split('.')[1] === cut.name)?.unit;
  const ticks = named ? {stepSize: 1, callback: index => values[index]} : {};
  return scatterPlot({
    title: `${quantity} against ${parameter}`,
    height: 340,
    datasets,
    scales: {
      x: axis({
        title: unit ? `${parameter} [${unit}]` : parameter,
        ticks,
        ...rangeAround(named ? [0, values.length - 1] : values),
      }),
      y: axis({
        title: quantity,
        ...rangeAround(barEnds(datasets.flatMap(({data}) => data))),
      }),
    },
  });
}

function scanView(run) {
  const {points: byRun, quantities} = pointsOf(run);
  const points = [...byRun.values()];
  const parameters = unique(run.scan.map(row => row.parameter));
  const menus = [
    quantityMenu('Show', quantities, GAIN, 0),
    quantityMenu('and', quantities, PRICE, 1),
  ];
  return (
    quantities.length > 0 && [
      note(`${points.length} points, from ${run.path}:${run.scan[0].scan} on.`),
      withMenus(menus, (first, second) =>
        grid(
          440,
          parameters.map(parameter =>
            unique([first, second]).map(choice =>
              scanPlot(run, points, parameter, quantities[choice]),
            ),
          ),
          first !== second &&
            tradeOffPlot('Trade-off', quantities[second], quantities[first], [
              markers(
                'points',
                run.colour,
                tradeOff(points, quantities[second], quantities[first]),
              ),
            ]),
        ),
      ),
    ]
  );
}

function paretoPlot(run, points, xTitle, yTitle, showsAll) {
  const where = test =>
    tradeOff(
      run.tune.filter(test).map(row => points.get(row.run)),
      xTitle,
      yTitle,
    ).sort((a, b) => a.x - b.x);
  const training = row => row.sample === 'train';
  const ring = {borderWidth: 2, backgroundColor: 'transparent'};
  const tried = markers(
    'tried',
    '#c5cbd5',
    where(row => training(row) && !row.pareto),
  );
  const best = [
    markers(
      'chosen',
      '#1c2430',
      where(row => row.chosen),
      {...ring, pointStyle: 'rectRot', pointRadius: 8},
    ),
    markers(
      'start',
      colourAt(2),
      where(row => row.point === 0),
      {...ring, pointStyle: 'triangle', pointRadius: 10},
    ),
    markers(
      'front, on training events',
      colourAt(0),
      where(row => training(row) && row.pareto),
      {showLine: true, borderWidth: 1.2, pointRadius: 3},
    ),
    markers(
      'on test events',
      colourAt(1),
      where(row => !training(row)),
      {pointRadius: 3},
    ),
  ];
  return tradeOffPlot(
    'Pareto front',
    xTitle,
    yTitle,
    [...best, tried],
    showsAll ? undefined : best,
  );
}

function tuneView(run) {
  const {points, quantities} = pointsOf(run);
  const chosen = points.get(run.tune.find(row => row.chosen)?.run)?.settings ?? [];
  const menus = [
    quantityMenu('Show', quantities, GAIN, 0),
    quantityMenu('against', quantities, PRICE, 1),
    {label: 'for', options: ['the front', 'all points']},
  ];
  return (
    quantities.length > 0 && [
      note(
        `${unique(run.tune.map(row => row.point)).length} points, from ${run.path}:${run.tune[0].tune} on.`,
      ),
      withMenus(menus, (y, x, range) =>
        element(
          'div',
          {class: 'pareto'},
          paretoPlot(run, points, quantities[x], quantities[y], range === 1),
          chosen.length > 0 &&
            card(
              caption('Chosen point'),
              table(
                ['Parameter', 'Value'],
                chosen.map(({parameter, value}) => [parameter, String(value)]),
                1,
              ),
            ),
        ),
      ),
    ]
  );
}

// Several of the report's runs may be points of one scan or tune.
const onePer = (list, keyOf) => [...groupBy(list, keyOf).values()].map(group => group[0]);

const scanSection = () =>
  onePer(
    runs.filter(run => run.scan.length && !run.tune.length),
    run => `${run.path} ${run.scan[0].scan}`,
  ).map(scanView);
const tuneSection = () =>
  onePer(
    runs.filter(run => run.tune.length),
    run => `${run.path} ${run.tune[0].tune}`,
  ).map(tuneView);
