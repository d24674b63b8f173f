// An extension that measures the extension host from inside. It answers the file `ask` in `answer`.
const { readFileSync, watch, writeFileSync } = process.getBuiltinModule('fs');
const { monitorEventLoopDelay } = process.getBuiltinModule('perf_hooks');

const folder = `${process.env.HOME}/probe`;
const delay = monitorEventLoopDelay({ resolution: 5 });
let answered;

exports.activate = () =>
  watch(folder, (_, name) => {
    const ask = name === 'ask' && readFileSync(`${folder}/ask`, 'utf8');
    if (!ask || ask === answered) return;
    answered = ask;
    const { user, system } = process.cpuUsage();
    const answer = { ask, cpuMs: (user + system) / 1000, longestBlockMs: delay.max / 1e6 };
    delay.disable();
    delay.reset();
    if (ask.startsWith('watch')) delay.enable();
    writeFileSync(`${folder}/answer`, JSON.stringify(answer));
  });
