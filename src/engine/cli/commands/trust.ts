import { trustedDigest } from '../../config/proposal';
import { currentProposal, trustRepositorySettings } from '../../config/trust';
import { defineBundledCommand } from '../bundled-command';
import { canConfirm, confirm } from '../confirm';
import { print, refuseToAgents, warn } from '../invocation';

const WARNING =
  'Their commands will run as you, and the files that they name will be copied for agents.';

/** `vis trust`. It exits with 1 while the settings stay untrusted. */
export const { declare, main } = defineBundledCommand(
  (command) =>
    command
      .description("Review the settings that the repository's vis.yml proposes, and trust them.")
      .option('--yes', 'trust them without asking'),
  async (invocation, command, { home, root }) => {
    refuseToAgents(invocation, 'trust');
    const proposal = currentProposal(root);
    const report = (trusted: boolean, text: string): number => {
      print(invocation, { settings: proposal?.text ?? null, trusted }, text);
      return trusted ? 0 : 1;
    };
    if (!proposal) return report(true, 'No vis.yml proposes settings that need your trust.');

    const shown = `vis.yml proposes:\n\n${proposal.text.replace(/^/gm, '  ')}\n`;
    if (proposal.digest === trustedDigest(home, root))
      return report(true, `${shown}\nYou already trust these settings.`);
    if (!invocation.json) process.stdout.write(`${shown}\n${WARNING}\n`);

    const { yes } = command.opts<{ yes?: boolean }>();
    const canAsk = canConfirm(invocation);
    if (!yes && !canAsk) warn('To trust them without a terminal: vis trust --yes');
    if (!(yes ?? (canAsk && (await confirm('Trust them?'))))) return report(false, 'Not trusted.');
    trustRepositorySettings(home, root, proposal.digest);
    return report(true, 'Trusted until they change.');
  },
);
