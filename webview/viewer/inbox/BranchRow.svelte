<!-- @component A branch in two lines, with its first action. Unfolded, it has its details and every action. -->
<script lang="ts" module>
  export interface BranchAction {
    readonly label: string;
    readonly take: () => unknown;
  }
</script>

<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Lane } from '../../../src/engine/overview/stages';
  import Button from '../../ui/Button.svelte';
  import Icon from '../../ui/Icon.svelte';
  import Note from '../../ui/Note.svelte';

  interface Props {
    name: string;
    /** Follows the name, where there is room. */
    note?: string;
    /** How it stands, in one line. */
    summary: string;
    /** The colour of its icon. */
    lane: Lane;
    warnings: readonly string[];
    /** The likeliest comes first. */
    actions: readonly BranchAction[];
    unfolded: boolean;
    toggle: () => void;
    /** Opens its page. */
    show: () => void;
    dismiss?: () => void;
    /** More details, for when it is unfolded. */
    children?: Snippet;
  }

  let {
    name,
    note = '',
    summary,
    lane,
    warnings,
    actions,
    unfolded,
    toggle,
    show,
    dismiss,
    children,
  }: Props = $props();

  const first = $derived(actions[0]);
</script>

<div class={['branch small', lane, { unfolded }]} role="group" aria-label={name}>
  <div class="head inline">
    <span class="icon"><Icon name="git-branch" /></span>
    <div class="text stack grow">
      <button class="clipped" title="{name} {note}" onclick={show}>
        <b>{name}</b>
        <span class="muted">{note}</span>
      </button>
      <p
        class={['muted small-icons', { clipped: !unfolded, caution: warnings.length > 0 }]}
        title={[summary, ...warnings].join('\n')}
      >
        {#if !unfolded && warnings.length > 0}<Icon name="warning" />{/if}
        {summary}
      </p>
    </div>
    {#if !unfolded && first}<Button label={first.label} onclick={first.take} />{/if}
    {#if dismiss && (unfolded || !first)}
      <Button icon="close" label="Dismiss" onclick={dismiss} />
    {/if}
    <Button
      icon={unfolded ? 'chevron-up' : 'chevron-down'}
      label={unfolded ? 'Show Less' : 'Show More'}
      onclick={toggle}
    />
  </div>
  {#if unfolded}
    <div class="details small-icons">
      {@render children?.()}
      {#each warnings as text, at (at)}<Note>{text}</Note>{/each}
      {#if actions.length > 0}
        <p class="actions inline wrap">
          {#each actions as { label, take }, at (label)}
            <Button primary={at === 0} {label} onclick={take} />
          {/each}
        </p>
      {/if}
    </div>
  {/if}
</div>

<style>
  .branch {
    padding: 2px 0;
    border-top: 1px solid var(--line);
  }
  .head {
    gap: 2px;
    line-height: 17px;
  }
  .unfolded .head {
    align-items: start;
  }
  .icon {
    align-self: start;
    margin-right: 4px;
    color: var(--tone);
  }
  .text {
    gap: 0;
    overflow-wrap: anywhere;
  }
  button {
    font-size: 13px;
  }
  button:hover b {
    text-decoration: underline;
  }
  .details {
    padding: 0 0 5px 22px;
    overflow-wrap: anywhere;
  }
  .actions {
    gap: 4px;
    margin-top: 4px;
  }
</style>
