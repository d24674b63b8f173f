import { Refusal } from '../system/errors';
import { readRepositorySettings } from './loader';
import { proposalOf, saveTrustedDigest, type SettingsProposal, teamSettingsIn } from './proposal';

/** What `vis.yml` proposes now, trusted or not. Refuses a file that cannot be read. */
export function currentProposal(root: string): SettingsProposal | null {
  const { value, written, problems } = readRepositorySettings(root);
  if (!value) throw new Refusal(problems.join('\n'));
  return proposalOf(teamSettingsIn(value, written ?? {}));
}

/** Records that the user has seen and accepted the settings with this digest. */
export function trustRepositorySettings(home: string, root: string, digest: string): void {
  if (currentProposal(root)?.digest !== digest) {
    throw new Refusal(
      'vis.yml has changed since its settings were shown, so they were not trusted.',
      { hint: 'Review them again', command: 'vis trust' },
    );
  }
  saveTrustedDigest(home, root, digest);
}
