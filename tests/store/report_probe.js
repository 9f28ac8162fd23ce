// Appended to a report by test_report.c: uses the page as a reader would, then lists what it shows.

for (const select of document.querySelectorAll('select')) {
  for (const index of [select.length - 1, select.selectedIndex]) {
    select.selectedIndex = index;
    select.dispatchEvent(new Event('change', {bubbles: true}));
  }
}
for (const details of document.querySelectorAll('details')) {
  details.open = true;
  details.dispatchEvent(new Event('toggle'));
}

function describeChart(figure) {
  const chart = Chart.getChart(figure.querySelector('canvas'));
  const axes = Object.values(chart.options.scales)
    .map(scale => scale.title.text)
    .filter(Boolean);
  const drawn = chart.data.datasets
    .flatMap(dataset => dataset.data)
    .filter(point => Number.isFinite(point?.y ?? point));
  const title = figure.querySelector('figcaption').firstChild.textContent;
  const kind = figure.matches('.view') ? 'view' : drawn.length ? 'plot' : 'empty';
  return `${kind} ${title} | ${axes.join(' | ')}`;
}

const findings = [
  ...[...document.querySelectorAll('section')].map(section => `section ${section.id}`),
  ...[...document.querySelectorAll('figure')].map(describeChart),
  ...[...document.querySelectorAll('tr')].map(
    row => `row ${[...row.cells].map(cell => cell.textContent).join(' | ')}`,
  ),
  ...[...document.querySelectorAll('.note, figcaption')].map(node => node.textContent),
  `pt entries ${sum(
    report.histograms
      .filter(({name}) => name === 'pt')
      .map(({series: [first]}) => sum(first.counts) + first.outside),
  )}`,
];
