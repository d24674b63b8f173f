import { trustRepositorySettings } from '../../config/trust';
import { isOpen, type Resource } from '../../record/resource';
import { defaultCheck, lastRunOf, type RunOptions } from '../../runs/view';
import { printable } from '../../system/text';
import { outlineText } from '../../workflow/outline/of-plan';
import { refuseUnread } from '../../workflow/outline/unread';
import { planAwaits } from '../../workflow/phases';
import { canConfirm, confirm } from '../confirm';
import type { RunCommandContext } from './context';

/**
 * Approves a plan that is about to be run, with `--approve` or after showing it in a terminal.
 * Unlike `vis plan approve`, this wakes no agent to start on it in the user's own checkout.
 * Resolves to false if the user says no.
 */
export async function approveForRun(
  context: RunCommandContext,
  plan: Resource,
  isAsked: boolean,
  chosen: Partial<RunOptions>,
): Promise<boolean> {
  const { environment, controller } = context;
  const awaits = plan.data.status === 'draft' ? 'draft' : planAwaits(environment, plan);
  if (!isOpen(plan) || awaits === null || awaits === 'paused') return true;
  const seen = environment.version(plan);
  if (isAsked) refuseUnread(environment, plan.ref);
  else {
    if (!canConfirm(context)) return true;
    const check = await checkFor(context, plan, chosen);
    const terms = check === null ? 'No check will be run.' : `Each to-do must pass: ${check}`;
    process.stdout.write(printable(`${outlineText(environment, plan)}\n${terms}\n`));
    if (!(await confirm('Approve this plan and run it?'))) return false;
  }
  await controller.run({
    type: 'plan',
    action: 'approve',
    n: plan.ref,
    seen,
    note: { rides: true },
  });
  return true;
}

async function checkFor(
  { environment, config }: RunCommandContext,
  plan: Resource,
  chosen: Partial<RunOptions>,
): Promise<string | null> {
  const { state, name: env, root } = environment;
  const { check } = { ...lastRunOf(state, { env, plan: plan.ref, todos: [] })?.chosen, ...chosen };
  if (check !== undefined) return check;
  return defaultCheck(root, await config())?.check ?? null;
}

/** In a terminal, shows what `vis.yml` proposes and has not been trusted, and asks. */
export async function offerRepositorySettings(context: RunCommandContext): Promise<void> {
  const { home, environment } = context;
  const { untrusted } = await context.config();
  if (!untrusted || !canConfirm(context)) return;
  process.stdout.write(`vis.yml proposes:\n\n${untrusted.text.replace(/^/gm, '  ')}\n\n`);
  if (await confirm('Its commands will run as you. Trust these settings?'))
    trustRepositorySettings(home, environment.root, untrusted.digest);
}
