<!-- @component All the options of a run, in one form. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { RunForm } from '../../../src/engine/overview/run-choices';
  import { capitalized } from '../../../src/engine/overview/labels';
  import { counted, dollars } from '../../../src/engine/system/text';
  import Button from '../../ui/Button.svelte';
  import { recall, remember } from '../../ui/editor';
  import { store } from '../store.svelte';

  let { form }: { form: RunForm } = $props();

  const LANDS = {
    branch: ['On a new branch', 'One commit for each to-do. Your own files are not touched.'],
    pr: ['In a draft pull request', 'As a branch, which is pushed when the run ends.'],
    files: ['In my files', 'Uncommitted, beside your own changes.'],
  } as const;
  const first = untrack(() => form.choices);
  const chosen = $state({
    ...first,
    ...recall('choices', { agents: [...first.agents], modes: { ...first.modes } }),
  });
  $effect(() => remember('choices', $state.snapshot(chosen)));
  const pastCosts = $derived(
    form.trackRecords.flatMap(({ agent, costPerLanded: cost }) =>
      cost !== null && chosen.agents.includes(agent)
        ? `${dollars(cost * form.todos * chosen.attempts)} on ${capitalized(agent)}`
        : [],
    ),
  );
  /** An agent cannot take over from itself. */
  const successors = $derived(
    form.agents.filter(
      ({ name, installed }) => installed && chosen.agents.some((other) => other !== name),
    ),
  );
  $effect(() => {
    if (!successors.some(({ name }) => name === chosen.escalate)) chosen.escalate = null;
  });
  let element: HTMLFormElement;
  let starting = $state(false);

  async function start(): Promise<void> {
    if (starting || chosen.agents.length === 0 || !element.reportValidity()) return;
    starting = true;
    await store.ask({ ask: 'start-run', choices: $state.snapshot(chosen) });
    starting = false;
  }

  async function trust(digest: string): Promise<void> {
    const isSuggested = chosen.check === (form.suggested?.check ?? '');
    await store.ask({ ask: 'trust-settings', digest });
    if (isSuggested) chosen.check = form.suggested?.check ?? '';
  }
</script>

<form bind:this={element} onsubmit={(event) => event.preventDefault()}>
  <header>
    <h1>{form.subject}</h1>
    <p class="muted">
      {counted(form.todos, 'to-do')}.
      {form.inGit
        ? `Each is done in its own copy of the project, and ${chosen.check.trim() ? 'checked before it lands' : 'lands without a check'}.`
        : 'This folder is not in git, so they are done in place, one at a time.'}
    </p>
  </header>

  {#if form.untrusted}
    {const { digest, text } = $derived(form.untrusted)}
    <span id="settings">vis.yml</span>
    <div role="group" aria-labelledby="settings">
      <pre>{text}</pre>
      <p class="hint muted small">
        This repository proposes these settings. They apply once you trust them, and their commands
        then run as you.
      </p>
      <Button label="Trust These Settings" onclick={() => trust(digest)} />
    </div>
  {/if}

  <span id="agents">Agents</span>
  <div role="group" aria-labelledby="agents">
    {#each form.agents as { name, installed, modes, mode, note } (name)}
      <p class="agent">
        <label>
          <input type="checkbox" value={name} disabled={!installed} bind:group={chosen.agents} />
          {capitalized(name)}
        </label>
        {#if !installed || note}<span class="muted">
            {note ?? 'not installed'}
          </span>{:else if modes.length > 0}
          <select
            aria-label="Permission mode of {capitalized(name)}"
            bind:value={() => chosen.modes[name] ?? '', (value) => (chosen.modes[name] = value)}
          >
            <option value="">Permissions: {mode ?? 'its own settings'}</option>
            {#each modes.filter((each) => each !== mode || each === chosen.modes[name]) as each (each)}<option
                value={each}
              >
                Permissions: {each}
              </option>{/each}
          </select>
        {/if}
      </p>
    {/each}
    <p class="hint muted small">
      {chosen.agents.length === 0
        ? 'Tick at least one.'
        : 'What an agent asks permission for comes to your Inbox.'}
    </p>
  </div>

  {#if form.inGit}
    <label for="at-once">At once</label>
    <div>
      <input
        id="at-once"
        type="number"
        required
        min="1"
        max={form.maxAtOnce}
        bind:value={chosen.atOnce}
      />
    </div>

    <label for="attempts">Attempts</label>
    <div>
      <input
        id="attempts"
        type="number"
        required
        min="1"
        max={form.maxAttempts}
        bind:value={chosen.attempts}
      />
      {#if chosen.attempts > 1}
        <p class="hint muted small">
          {chosen.attempts} agents try each to-do, for about {chosen.attempts} times the cost. Of those
          that pass,
          {chosen.review
            ? 'you pick one'
            : chosen.reviewer
              ? 'the reviewer picks one'
              : `Vis picks ${form.pickRule}`}.
        </p>
      {/if}
      <select aria-label="After two failed tries" bind:value={chosen.escalate}>
        <option value={null}>No other agent takes over</option>
        {#each successors as { name } (name)}<option value={name}>
            {capitalized(name)} takes over after two failed tries
          </option>{/each}
      </select>
    </div>
  {/if}

  <label for="check">Check</label>
  <div>
    <input id="check" type="text" spellcheck="false" placeholder="None" bind:value={chosen.check} />
    <p class="hint muted small">
      This command must pass before a to-do lands.
      {#if form.suggested?.check === chosen.check}Suggested by {form.suggested
          .from}.{:else if form.suggested}
        {const { check, from } = $derived(form.suggested)}
        <button type="button" class="link" onclick={() => (chosen.check = check)}>
          Use {check}
        </button>, from {from}.
      {/if}
    </p>
  </div>

  {#if form.inGit}
    <label for="reviewer">Review</label>
    <div>
      <select id="reviewer" bind:value={chosen.reviewer}>
        <option value={null}>No agent reviews the work</option>
        {#each form.agents.filter(({ installed }) => installed) as { name } (name)}<option
            value={name}
          >
            {capitalized(name)} reviews the work
          </option>{/each}
      </select>
      <label>
        <input type="checkbox" bind:checked={chosen.review} /> I see each diff before it lands
      </label>
    </div>
  {/if}

  {#if form.hasCommit}
    <label for="land">Work lands</label>
    <div>
      <select id="land" bind:value={chosen.land}>
        {#each Object.entries(LANDS) as [value, [label]] (value)}
          {const lacks = $derived(value === 'pr' && !form.hasRemote)}
          <option {value} disabled={lacks}>{label}{lacks ? ' (needs a remote)' : ''}</option>
        {/each}
      </select>
      <p class="hint muted small">{LANDS[chosen.land ?? 'branch'][1]}</p>
    </div>
  {/if}

  <label for="budget">Budget</label>
  <div>
    <input
      id="budget"
      type="number"
      min="0.01"
      step="any"
      placeholder="None"
      bind:value={chosen.budget}
    />
    <p class="hint muted small">
      US dollars, at list prices. Once it is spent, no agent gets another turn until you say so.
      {#if pastCosts.length > 0}In earlier runs here, {counted(form.todos, 'to-do')} cost about {pastCosts.join(
          ', or ',
        )}.{/if}
    </p>
  </div>

  <footer>
    <label>
      <input type="checkbox" bind:checked={chosen.standalone} /> Go on when VS Code closes
    </label>
    <Button
      primary
      label={form.approves ? 'Approve and Run' : form.changes ? 'Apply' : 'Run'}
      disabled={starting || chosen.agents.length === 0}
      onclick={start}
    />
  </footer>
</form>

<style>
  form {
    display: grid;
    grid-template-columns: 90px minmax(0, 520px);
    gap: 12px 24px;
    place-content: start center;
    padding: 20px 20px 0;
    overflow-y: auto;
  }
  header {
    grid-column: 1 / -1;
    width: 0;
    min-width: 100%;
    padding-bottom: 12px;
    border-bottom: 1px solid var(--line);
  }
  h1 {
    font-size: 20px;
  }
  form > :is(label, span) {
    padding-top: 3px;
    font-weight: 600;
  }
  div {
    display: grid;
    gap: 4px;
    justify-items: start;
  }
  footer label,
  div label,
  .agent {
    display: flex;
    gap: 6px;
    align-items: center;
    min-height: 26px;
  }
  .agent label {
    min-width: 110px;
  }
  select {
    min-width: 250px;
  }
  #check {
    width: 100%;
    font-family: var(--vscode-editor-font-family);
  }
  [type='number'] {
    width: 80px;
  }
  pre {
    margin: 0;
    padding: 5px 7px;
    background: var(--raised);
    font: 12px/1.4 var(--vscode-editor-font-family);
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  footer {
    position: sticky;
    bottom: 0;
    display: flex;
    grid-column: 1 / -1;
    justify-content: space-between;
    padding: 10px 0;
    border-top: 1px solid var(--line);
    background: var(--vscode-editor-background);
  }
</style>
