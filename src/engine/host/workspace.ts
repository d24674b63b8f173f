import { join } from 'node:path';
import { FEATURES } from '../features';
import { PrivateState } from '../migrations/private-state';
import { DEFAULT_ENVIRONMENT } from '../record/layout';
import { VisRecord } from '../record/record';
import { Bus, type Caller } from '../resources/bus';
import { Controller } from '../resources/controller';
import { Environment } from '../resources/environment';
import { BUILT_IN_TYPES, comment, reaction } from '../resources/types/built-in-types';
import { Refusal } from '../system/errors';
import { readText, writeText } from '../system/files';
import type { Log } from '../system/log';
import { unknownName } from '../system/nearest';

export interface WorkspaceOptions {
  readonly root: string;
  /** `~/.vis`. */
  readonly home: string;
  readonly log: Log;
  /** Why nothing may be written, if that is so. */
  readonly readOnly?: string;
}

const FEATURE_NAMES = {
  all: FEATURES.filter(({ required }) => !required).map(({ name }) => name),
  triggered: FEATURES.filter(({ triggered }) => triggered).map(({ name }) => name),
};

/** One folder's record with its features attached: all that the command needs, on files alone. */
export class Workspace {
  readonly record: VisRecord;
  readonly bus: Bus;
  /** The user's private state for this folder. */
  readonly state: string;
  readonly privateState: PrivateState;
  readonly log: Log;
  private readonly environments = new Map<string, Environment>();

  constructor({ root, home, log, readOnly }: WorkspaceOptions) {
    this.record = new VisRecord({ root, home, readOnly, gitignore: gitignore() });
    this.state = this.record.state;
    this.log = log;
    this.bus = new Bus(log);
    for (const { name, setup } of FEATURES) setup?.(this.bus.hooksFor(name));
    this.privateState = new PrivateState(this);
    this.privateState.update();
  }

  /** The environment that the user last switched to. */
  currentEnvironment(): string {
    const name = readText(join(this.state, 'environment'));
    return name !== undefined && this.record.environments().includes(name)
      ? name
      : DEFAULT_ENVIRONMENT;
  }

  switchEnvironment(name: string): void {
    const known = this.record.environments();
    if (!known.includes(name)) {
      throw new Refusal(unknownName('environment', name, known), {
        hint: 'To make it',
        command: `vis env create ${name}`,
      });
    }
    writeText(join(this.state, 'environment'), name);
  }

  /** One that does not exist yet reads as empty, and appears with its first write. */
  environment(name = this.currentEnvironment()): Environment {
    const environment =
      this.environments.get(name) ??
      new Environment(this.record, name, this.state, FEATURE_NAMES, (other) =>
        this.environment(other),
      );
    this.environments.set(name, environment);
    return environment;
  }

  controller(caller: Caller, environment?: string): Controller {
    return new Controller(this.environment(environment), this.bus, caller);
  }
}

function gitignore(): string {
  const local = BUILT_IN_TYPES.filter(({ committed }) => !committed).flatMap(({ name }) => [
    `environments/*/${name}/`,
    ...[comment, reaction].map((child) => `environments/*/${child.name}/*-on-${name}-[0-9]*`),
  ]);
  return [
    '# The event log, the index and half-written files. Keep these ignored.',
    'runtime/',
    '*.md.[0-9]*',
    '',
    '# Your own conversation with your agents. Remove lines to share it, or add * to share nothing.',
    ...local,
    '',
  ].join('\n');
}
