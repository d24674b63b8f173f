import { renewShims } from '../agents/launch/shims';
import { askFromCommand, hasOutdatedEngine, startDetached } from '../host/ask';
import { leaseHolder, stuckEngine } from '../service/lease';
import { ifWritable, Refusal } from '../system/errors';
import { type Invocation, warn } from './invocation';

/** After an update, any command of the user's puts this version in charge of the shims and the engine. */
export async function takeOverFromOlderVis(invocation: Invocation): Promise<void> {
  const { workspace, controller, home, installation } = invocation;
  const { state, privateState } = workspace;
  const isUser = controller.caller.actor === 'user';
  const place = { root: controller.environment.root, home, state, installation };
  if (isUser) ifWritable(() => renewShims(home, installation));
  if (isUser && hasOutdatedEngine(place) && !stuckEngine(state)) {
    // The command has to wait only if it cannot read the old engine's files.
    if (privateState.isOutdated)
      await askFromCommand(place)('entrust', { variables: {}, keys: {} });
    else ifWritable(() => startDetached(place));
  }

  const holder = leaseHolder(state);
  if (!holder || !privateState.isOutdated) return;
  const fix =
    holder.host === 'editor'
      ? 'Update and reload its VS Code window'
      : 'Run vis status in a terminal';
  const problem = `An older Vis (process ${holder.pid}) drives this folder, so its runs cannot be read. ${fix}.`;
  // An agent that cannot see its run could close a to-do whose work has not landed.
  if (!isUser) throw new Refusal(`${problem} Only the user can do that.`);
  warn(problem);
}
