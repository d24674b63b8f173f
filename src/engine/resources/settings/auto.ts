import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../system/files';
import type { Environment } from '../environment';

/** The `type` of its events. No resource can have it, as it is a word of the command. */
export const AUTO = 'auto';

/** Auto spends the user's money, so it is kept in their private state, where no clone can set it. */
export function autoPath({ state, name }: Environment): string {
  return join(state, AUTO, name);
}

export function isAuto(environment: Environment): boolean {
  return existsSync(autoPath(environment));
}

/** The ref of the one plan that auto is limited to. */
export function autoPlan(environment: Environment): string | null {
  return readText(autoPath(environment)) || null;
}

/** A switch that changes anything is an event: `enabled` or `disabled`. */
export function setAuto(environment: Environment, on: boolean, plan = ''): Promise<void> {
  const { record, name: env } = environment;
  return record.locked(() => {
    const [path, wanted] = [join(AUTO, env), on ? plan : undefined];
    if (record.readPrivate(path) === wanted) return;
    const title = wanted ? (environment.resolve(wanted)?.title ?? '') : '';
    record.stageEvent({
      env,
      type: AUTO,
      n: null,
      ref: `${AUTO}/${env}`,
      action: on ? 'enabled' : 'disabled',
      actor: 'user',
      seat: null,
      to: null,
      data: { title, ...(wanted && { plan }) },
    });
    record.stagePrivate(path, wanted ?? null);
  });
}
