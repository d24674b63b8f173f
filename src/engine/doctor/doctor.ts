import { skippingDamagedFiles } from '../system/files';
import { findProgram, type Variables } from '../system/programs';
import { writeProblem } from '../system/write-problem';
import { stuckEngine } from '../service/lease';
import type { Problem } from '../record/resource';
import { Repository } from '../host/repository';
import { SYSTEM } from '../resources/writer';
import type { Workspace } from '../host/workspace';
import type { CallService } from '../service/service';
import { damagedState } from './damaged-state';
import { deadSeats } from './dead-seats';
import { duplicates } from './duplicates';
import type { DoctorFinding } from './finding';
import { missingGitignore, strayFiles } from './folders';
import { cycles, danglingReferences } from './references';
import { stalledPlans } from './stalled-plans';

/** Where to look for the programs that Vis runs. */
export interface Programs {
  readonly commands: Readonly<Record<string, string>>;
  readonly env: Variables;
}

/** Looks over every environment, the seats and the machine. It changes nothing. */
export async function diagnose(
  workspace: Workspace,
  programs: Programs,
  ask: CallService,
): Promise<DoctorFinding[]> {
  const { record, state } = workspace;
  const repository = new Repository(record.layout.root);
  await repository.locate();
  const messages = [
    writeProblem(state),
    stuckEngine(state),
    ...damagedState(record.options.home, state),
  ];
  const ofState = messages
    .filter((message) => message !== null)
    .map((message): DoctorFinding => ({
      kind: 'state',
      severity: 'problem',
      message,
    }));
  const rest = skippingDamagedFiles(() => examineRecord(workspace, repository, ask)).value;
  return [...ofState, ...rest, ...missingPrograms(programs)];
}

function examineRecord(
  workspace: Workspace,
  repository: Repository,
  ask: CallService,
): DoctorFinding[] {
  const { record } = workspace;
  const inEnvironments = record.environments().flatMap((name) => {
    const controller = workspace.controller(SYSTEM, name);
    const { environment } = controller;
    return [
      ...environment.problems().map(inFile),
      ...duplicates(controller),
      ...danglingReferences(environment),
      ...cycles(environment),
      ...stalledPlans(controller),
      ...strayFiles(environment),
    ];
  });
  return [
    ...inEnvironments,
    ...repository.problems().map(inFile),
    ...missingGitignore(record),
    ...deadSeats(workspace, ask),
  ];
}

/** Fixes the findings that have a fix, and resolves to what was done. */
export async function fixFindings(findings: readonly DoctorFinding[]): Promise<string[]> {
  const done: string[] = [];
  for (const { fix } of findings) done.push(...((await fix?.()) ?? []));
  return done;
}

function inFile({ path, line, cause }: Problem): DoctorFinding {
  return { kind: 'file', severity: 'problem', path, line, message: cause };
}

function missingPrograms({ commands, env }: Programs): DoctorFinding[] {
  const advice = [
    ...Object.entries(commands).map(([agent, command]) => ({
      command,
      advice: `To use it, install it or give its path as agents.${agent}.command in ~/.vis/config.yml.`,
    })),
    { command: 'git', advice: 'Without it, work collects no changes and no to-do runs in a fork.' },
  ];
  return advice
    .filter(({ command }) => findProgram(command, env) === undefined)
    .map(({ command, advice }) => ({
      kind: 'program',
      severity: 'note',
      message: `"${command}" was not found. ${advice}`,
    }));
}
