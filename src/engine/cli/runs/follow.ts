import { setTimeout as sleep } from 'node:timers/promises';
import { isMachineNeed, type Need, needsYou } from '../../overview/needs-you';
import { leaseHolder } from '../../service/lease';
import { commandFor, type RunView, runView } from '../../runs/view';
import { steadyNow } from '../../system/clock';
import { joinLines, printable, visible } from '../../system/text';
import { print, warn } from '../invocation';
import { jobLine, needLines, returnLine, runJson, runLine } from '../output/runs';
import { askInPlace } from './ask-in-place';
import { type RunCommandContext, runOf } from './context';
import { printOutcome } from './outcome';

const PREFLIGHT = 'Preflight: the check runs without any of the work first.';
const POLL_MS = 200;
/** A run that waits for less than this, as behind a git command, has not stalled. */
const SETTLE_MS = 2500;

/** Shows a run until it ends or, where nobody can be asked, until it waits. Resolves to the exit code. */
export async function follow(context: RunCommandContext, runId: string): Promise<number> {
  return (await followToEnd(context, runId)) ? printOutcome(context, runId) : 1;
}

/** Resolves to false if the run waits for a user who cannot be asked. */
export async function followToEnd(context: RunCommandContext, runId: string): Promise<boolean> {
  const { environment, json } = context;
  const live = process.stdout.isTTY && process.stdin.isTTY && !json;
  const screen = live ? liveScreen() : plainLines(context);
  const passed = new Set<string>();
  const leave = (): never => {
    process.stderr.write(
      `\nThe run goes on. To stop it: ${commandFor(runOf(context, runId), 'stop')}\n`,
    );
    process.exit(130);
  };
  process.on('SIGINT', leave);
  for (let [moved, driven] = [steadyNow(), steadyNow()]; ; await sleep(POLL_MS)) {
    const run = runOf(context, runId);
    environment.record.catchUp();
    const needs =
      run.ended === null
        ? needsYou(environment).filter((need) => need.run === run.id || isMachineNeed(need))
        : [];
    const owned = leaseHolder(environment.state) !== undefined;
    const view = runView(run, environment);
    screen.show(view, owned ? needs : []);
    if (run.ended !== null) {
      process.off('SIGINT', leave);
      return true;
    }
    const isStalled = view.status === 'waiting' || needs.some(({ id }) => id === 'unwritable');
    if (!isStalled || !owned) moved = steadyNow();
    if (owned) driven = steadyNow();
    // Its standby may have died with it.
    else if (steadyNow() > driven + SETTLE_MS)
      await context.ask('entrust', { variables: { [run.id]: context.variables }, keys: {} });
    const next = live && owned && needs.find(({ id }) => !passed.has(id));
    if (next) {
      screen.leave();
      const isOpen = (): boolean => {
        environment.record.catchUp();
        return needsYou(environment).some(({ id }) => id === next.id);
      };
      if (!(await askInPlace(context, next, isOpen, leave))) passed.add(next.id);
    }
    for (const id of passed) if (!needs.some((need) => need.id === id)) passed.delete(id);
    if (live || steadyNow() < moved + SETTLE_MS) continue;
    if (json) print(context, runJson(view));
    const waits = `The run of ${run.label} waits for you, and is left as it is.`;
    warn(joinLines(waits, needs.flatMap(needLines).map(visible)));
    return false;
  }
}

/** Writes one line with the time, beside any JSON. */
export function logLine({ json }: Pick<RunCommandContext, 'json'>, line: string): void {
  const time = new Date().toTimeString().slice(0, 8);
  (json ? process.stderr : process.stdout).write(`${time}  ${printable(line)}\n`);
}

interface Screen {
  show(run: RunView, needs: readonly Need[]): void;
  /** What it has drawn is to stay, as something else is written below. */
  leave(): void;
}

/** One line for each change, for a log. */
function plainLines(context: RunCommandContext): Screen {
  const said = new Map<string, string>();
  const say = (key: string, line: string): void => {
    if (said.get(key) !== line) logLine(context, line);
    said.set(key, line);
  };
  return {
    show({ jobs, inPreflight, check }, needs) {
      if (inPreflight && check !== null) say('preflight', PREFLIGHT);
      for (const job of jobs) {
        for (const { number, returns } of job.rivals) {
          const label = `${job.label}, attempt ${number}`;
          for (const [at, feedback] of returns.entries())
            say(`${label} ${at}`, returnLine({ ...job, label }, feedback));
        }
        for (const [at, feedback] of job.rivals.length > 0 ? [] : job.returns.entries())
          say(`${job.todo} ${at}`, returnLine(job, feedback));
        if (job.stage === 'queued' && !said.has(job.todo)) continue;
        say(job.todo, jobLine(job.isRoutineWait ? { ...job, why: null } : job));
      }
      for (const { id, text, kind } of needs)
        if (kind !== 'parked' && kind !== 'review') say(id, `Needs you: ${visible(text)}`);
    },
    leave: () => undefined,
  };
}

/** A table that is drawn again in place. Jobs that do not fit are those that are over or have not begun. */
function liveScreen(): Screen {
  let drawn: string[] = [];
  return {
    show(run, needs) {
      const { columns, rows } = process.stdout;
      const foot = [
        ...(run.inPreflight && run.check !== null ? [PREFLIGHT] : []),
        ...needs.slice(0, 3).map(({ text }) => `Needs you: ${visible(text)}`),
        // Once the run has ended, its outcome is printed in this line's place.
        ...(run.ended === null ? [runLine(run)] : []),
      ];
      const idle = ({ stage }: RunView['jobs'][number]): number =>
        ['queued', 'landed', 'skipped'].indexOf(stage) + 1;
      const kept = new Set(
        run.jobs
          .toSorted((a, b) => idle(a) - idle(b))
          .slice(0, Math.max(rows - foot.length - 2, 1)),
      );
      const lines = [...run.jobs.filter((job) => kept.has(job)).map(jobLine), ...foot].map((line) =>
        printable(line)
          .replaceAll('\n', ' ')
          .slice(0, columns - 1),
      );
      if (lines.join() === drawn.join()) return;
      // Wrapping is off while it draws, so that a line of wide characters still takes one row.
      process.stdout.write(
        `${drawn.length > 0 ? `\x1b[${drawn.length}F` : ''}\x1b[J\x1b[?7l${lines.join('\n')}\x1b[?7h\n`,
      );
      drawn = lines;
    },
    leave: () => void (drawn = []),
  };
}
