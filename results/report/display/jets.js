// Jets in eta and phi. Where a view has those of several nodes, their circles are dashed.

const JET_DASHES = [[], [6, 3], [2, 2]];

// Writes the GeV of the hardest few above them, or below at the top. More would hide the cells.
function labelHardest(ctx, objects, sizeOf, radius, at) {
  const MOST = 8;
  ctx.font = `600 11px ${Chart.defaults.font.family}`;
  Object.assign(ctx, {
    textAlign: 'center',
    fillStyle: INK,
    strokeStyle: 'white',
    lineWidth: 3,
    lineJoin: 'round',
  });
  const taken = [];
  for (const object of [...objects].sort((a, b) => sizeOf(b) - sizeOf(a)).slice(0, MOST)) {
    const {eta, phi} = object;
    const y = phi + radius < Math.PI - 0.2 ? at.y(phi + radius) - 4 : at.y(phi - radius) + 13;
    const x = at.x(eta);
    if (taken.some(other => Math.abs(other.x - x) < 56 && Math.abs(other.y - y) < 13)) continue;
    taken.push({x, y});
    const text = `${formatNumber(sizeOf(object), 3)} GeV`;
    ctx.strokeText(text, x, y);
    ctx.fillText(text, x, y);
  }
}

// A jet is a circle of its radius, which goes on across the seam at phi = ±π.
function jetLayer({node, radius, jets}, index) {
  const TURNS = [-2 * Math.PI, 0, 2 * Math.PI];
  const stroke = (ctx, {eta, phi}, at) => {
    for (const turn of TURNS) {
      ctx.beginPath();
      ctx.ellipse(
        at.x(eta),
        at.y(phi + turn),
        radius * at.xScale,
        radius * at.yScale,
        0,
        0,
        2 * Math.PI,
      );
      ctx.stroke();
    }
  };
  return {
    paint(ctx, at) {
      const hardest = largest(jets, jet => jet.pt);
      ctx.strokeStyle = ctx.fillStyle = INK;
      ctx.setLineDash(JET_DASHES[index % JET_DASHES.length]);
      for (const jet of jets) {
        ctx.lineWidth = 0.2 + 1.8 * (jet.pt / hardest) ** 0.7;
        stroke(ctx, jet, at);
      }
      ctx.setLineDash([]);
      labelHardest(ctx, jets, jet => jet.pt, radius, at);
    },
    pick(x, y, at) {
      const [eta, phi] = at.valueAt(x, y);
      const offRim = jet => Math.abs(Math.hypot(jet.eta - eta, wrapAngle(jet.phi - phi)) - radius);
      return nearest(jets, 3, jet => offRim(jet) * at.yScale);
    },
    highlight(ctx, jet, at) {
      ctx.lineWidth = 3;
      stroke(ctx, jet, at);
    },
    describe: jet => [
      bold(`jet ${jet.jet} (${node})`),
      quantities(['pT', jet.pt, 'GeV'], ['pT without pile-up', jet.pt_subtracted, 'GeV']),
      direction(jet),
      quantities(
        ['E', jet.energy, 'GeV'],
        ['mass', jet.mass, 'GeV'],
        ['constituents', jet.n_constituents],
      ),
    ],
  };
}

const jetLegend = ({node, radius, jets}, index) => [
  element('span', {
    class: 'ring',
    style: `border-style: ${['solid', 'dashed', 'dotted'][index % JET_DASHES.length]}`,
  }),
  `${counted(jets.length, 'jet')} of R = ${formatNumber(radius)} (${node})`,
];
