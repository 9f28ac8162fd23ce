// Builds the page. A section with nothing to show is left out; one that fails says so.

const SECTIONS = [
  ['runs', 'Runs', runsSection],
  ['scan', 'Scan', scanSection],
  ['tune', 'Tune', tuneSection],
  ['graph', 'Graph and time', graphSection],
  ['cuts', 'Cuts', cutsSection],
  ['menu', 'Trigger menu', menuSection],
  ['metrics', 'Metrics', metricsSection],
  ['curves', 'Curves', curvesSection],
  ['event', 'Event display', displaySection],
  ['cutflow', 'Cutflow', cutflowSection],
  ['distributions', 'Distributions', distributionsSection],
];

document.title = `recoflow: ${runs.map(run => run.name).join(' against ')}`;
for (const [id, title, makeContent] of SECTIONS) {
  const section = element('section', {id}, element('h2', {}, title));
  try {
    if (fill(section, {}, [makeContent()]).children.length === 1) continue;
    document.querySelector('main').append(section);
    drawPlots();
  } catch (error) {
    section.append(element('p', {class: 'problem broken'}, `This section failed: ${error.stack}`));
    document.querySelector('main').append(section);
  }
  document.querySelector('nav').append(element('a', {href: `#${id}`}, title));
}
