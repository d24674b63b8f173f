import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { hasCode, unless } from './errors';

type Pid = number | 'self';

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, 'EPERM');
  }
}

/** `undefined` on a system with no `/proc`, and for a process that is gone or hidden. */
function fromProc<T>(read: () => T): T | undefined {
  return unless(['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ESRCH', 'EINVAL'], read);
}

/** Differs after each start of the machine. */
export function bootId(): string | undefined {
  return fromProc(() => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').slice(0, 8));
}

export function pidNamespace(pid: Pid): string | undefined {
  return fromProc(() => readlinkSync(`/proc/${pid}/ns/pid`));
}

/** Tells a process from an earlier one of the same id. Empty for one that only awaits its parent. */
export function startOf(pid: Pid): string | undefined {
  // A sandbox may show the `/proc` of its host, in which its own ids mean other processes.
  const ours = pid === 'self' || fromProc(() => readlinkSync('/proc/self')) === `${process.pid}`;
  return ours ? listedStart(pid) : undefined;
}

/** The fields after the program's name, which may itself hold blanks and brackets. */
function statFields(pid: Pid): string[] | undefined {
  const stat = fromProc(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  return stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
}

function listedStart(pid: Pid): string | undefined {
  const fields = statFields(pid);
  return fields?.[0] === 'Z' ? '' : fields?.[19];
}

/** Whether a process of a sandbox or container below this one lives, by its namespace and start. */
export function isVisible(namespace: string, start: string): boolean {
  const pids = (fromProc(() => readdirSync('/proc')) ?? []).map(Number).filter(Boolean);
  return pids.some((pid) => pidNamespace(pid) === namespace && listedStart(pid) === start);
}

/** Whether `pid` ran already at `time`. False where there is no `ps` to ask. */
export function startedBefore(pid: number, time: number): boolean {
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  const asked = spawnSync('/bin/ps', ['-o', 'lstart=', '-p', `${pid}`], { env, encoding: 'utf8' });
  return asked.status === 0 && Date.parse(`${asked.stdout.trim()} UTC`) <= time + 1000;
}

/** The processes above `pid`, the nearest first. None where there is no `ps` and no `/proc` to ask. */
export function ancestorsOf(pid: number): number[] {
  const parent = Number(
    statFields(pid)?.[1] ??
      spawnSync('/bin/ps', ['-o', 'ppid=', '-p', `${pid}`], { encoding: 'utf8' }).stdout,
  );
  return parent > 1 ? [parent, ...ancestorsOf(parent)] : [];
}
