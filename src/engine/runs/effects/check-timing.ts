import type { CheckOptions } from '../../forks/fork';
import { timeSpan } from '../../system/text';
import { checkLimitMs } from '../model/limits';
import type { EffectContext } from './context';

/** A check is worth a notice once it has taken twice as long as on the base, and this much more. */
const SLOW_AFTER_MS = 10_000;

export interface CheckTiming {
  readonly limitMs: number;
  /** How long the check took on the base, if that is known. */
  readonly baseMs: number | null;
}

export async function checkTimingOf({
  run,
  config,
}: Pick<EffectContext, 'run' | 'config'>): Promise<CheckTiming> {
  const { checkMs: baseMs } = run.preflight;
  return { baseMs, limitMs: checkLimitMs(baseMs, (await config()).runs.check_minutes) };
}

/** Runs a check within its time limit, and gives notice if it is slow. */
export async function withinLimit<T>(
  { limitMs, baseMs }: CheckTiming,
  onNotice: (text: string) => void,
  check: (options: Pick<CheckOptions, 'timeoutSeconds' | 'onStart'>) => Promise<T>,
): Promise<T> {
  const slowMs = Math.min(baseMs === null ? Infinity : 2 * baseMs + SLOW_AFTER_MS, limitMs / 2);
  const usual = baseMs === null ? '' : `, against ${timeSpan(baseMs)} on the base`;
  const notice = `the check has run for over ${timeSpan(slowMs)}${usual}, and is stopped at ${timeSpan(limitMs)}`;
  let timer: NodeJS.Timeout | undefined;
  try {
    return await check({
      timeoutSeconds: Math.ceil(limitMs / 1000),
      onStart: () => void (timer = setTimeout(() => onNotice(notice), slowMs)),
    });
  } finally {
    clearTimeout(timer);
  }
}
