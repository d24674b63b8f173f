// An extension that measures the extension host from inside. It answers the file `ask` in `answer`.
const { readFileSync, watch, writeFileSync } = process.getBuiltinModule('fs');
const { monitorEventLoopDelay } = process.getBuiltinModule('perf_hooks');
const { prototype } = process.getBuiltinModule('module');

const folder = `${process.env.HOME}/probe`;
const delay = monitorEventLoopDelay({ resolution: 5 });
let answered;
let activationMs = 0;

function timed(work) {
  const start = performance.now();
  const result = work();
  activationMs += performance.now() - start;
  return result;
}

// VS Code's own figure for an extension includes the others that activate at the same moment.
const load = prototype.load;
prototype.load = function (file) {
  if (!/vis\.vis-[^/]+\/dist\/extension\.js$/.test(file)) return load.call(this, file);
  timed(() => load.call(this, file));
  const vis = this.exports;
  this.exports = { ...vis, activate: (context) => timed(() => vis.activate(context)) };
};

exports.activate = () =>
  watch(folder, (_, name) => {
    const ask = name === 'ask' && readFileSync(`${folder}/ask`, 'utf8');
    if (!ask || ask === answered) return;
    answered = ask;
    const { user, system } = process.cpuUsage();
    const figures = { activationMs, cpuMs: (user + system) / 1000, blockMs: delay.max / 1e6 };
    delay.disable();
    delay.reset();
    if (ask.startsWith('watch')) delay.enable();
    writeFileSync(`${folder}/answer-${process.pid}`, JSON.stringify({ ask, ...figures }));
  });
