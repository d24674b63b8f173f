<script lang="ts">
  import type { NeedAction } from '../../../src/engine/overview/need-actions';
  import type { NeedCard } from '../../../src/engine/overview/need-cards';
  import Button from '../../ui/Button.svelte';
  import Composer from '../../ui/Composer.svelte';
  import Icon from '../../ui/Icon.svelte';
  import Prose, { rendered } from '../Prose.svelte';
  import Outcome from '../run/Outcome.svelte';
  import { store } from '../store.svelte';
  import { NEED_ICONS } from './icons';

  let { card, here }: { card: NeedCard; here?: string } = $props();

  const TONES: Record<string, string> = { '+': 'added', '-': 'removed' };
  const { key, seen, kind, who, about, title, detail, job, choices, ref, todo } = $derived(card);
  const own = $derived(card.env === store.frame?.env);
  /** The choice whose words are being typed. */
  let typing = $state<number>();
  let composer = $state<Composer>();
  let busy = $state(false);
  $effect(() => composer?.focus());

  async function settle(choice: number, words?: string): Promise<boolean> {
    busy = true;
    const done = await store.ask({ ask: 'choose', key, seen, choice, words });
    busy = false;
    if (done) typing = undefined;
    return done;
  }
</script>

<div
  class="need needs-you tile stack"
  role="group"
  aria-label={[who, title].filter(Boolean).join(': ')}
>
  {#if who || about || !own}
    <p class="from muted small">
      {#if who}<b>{who}</b>{/if}
      {#if !own}<span>in {card.env}</span>{:else if about && todo && todo !== here}
        <button class="clipped" title={about} onclick={() => store.command('open', { ref: todo })}>
          {about}
        </button>
      {/if}
    </p>
  {/if}
  <p class="title">
    <Icon name={NEED_ICONS[kind]} />
    {#if own && ref && ref !== todo && ref !== here}
      <button onclick={() => store.command('open', { ref })}>{title}</button>
    {:else}<span>{title}</span>{/if}
  </p>
  {#if detail?.as === 'prose'}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <div class="prose" tabindex="0"><Prose html={rendered(detail.text, '').html} /></div>
  {:else if detail?.as === 'diff'}
    <pre>{#each detail.text.split('\n') as line, at (at)}<span class={TONES[line.charAt(0)]}
          >{line || ' '}</span
        >{/each}</pre>
  {:else if detail}<pre>{detail.text}</pre>{/if}
  {#if job && here === undefined}<Outcome {job} />{/if}
  {#if store.writable && typing !== undefined}
    {const at = $derived(typing)}
    {const { label = '', asks = '', optional }: Partial<NeedAction> = $derived(choices[at] ?? {})}
    <Composer
      bind:this={composer}
      key="{key} {label}"
      label={asks}
      verb={label.replace('…', '')}
      {optional}
      send={(words) => settle(at, words)}
    />
    <p><button class="link" onclick={() => (typing = undefined)}>Back</button></p>
  {:else if store.writable}
    <p class="choices inline wrap">
      {#each choices as { label, primary, asks }, at (at)}
        <Button
          {label}
          {primary}
          disabled={busy}
          onclick={() => (asks ? (typing = at) : settle(at))}
        />
      {/each}
    </p>
  {/if}
</div>

<style>
  .need {
    gap: 4px;
    padding: 5px 8px 7px;
    font-size: 13px;
    overflow-wrap: anywhere;
  }
  .from,
  .title {
    display: flex;
    gap: 6px;
  }
  .from {
    white-space: nowrap;
  }
  .title {
    font-weight: 600;
    white-space: pre-line;
  }
  .title > :global(.codicon) {
    margin-top: 1px;
  }
  button:hover {
    text-decoration: underline;
  }
  .prose {
    max-height: var(--detail-height, 14em);
    overflow: auto;
  }
  .prose :global(.markdown pre) {
    margin-top: 0;
    padding: 4px 7px;
    border: 0;
    background: var(--raised);
    font-size: 12px;
    line-height: 1.3;
  }
  /* It is never cut short or scrolled: the buttons come after the last of it. */
  pre {
    margin: 0;
    padding: 5px 7px;
    border-radius: 3px;
    background: var(--raised);
    font: 12px/1.4 var(--vscode-editor-font-family);
    white-space: pre-wrap;
  }
  pre span {
    display: block;
  }
  .added {
    background: var(--vscode-diffEditor-insertedLineBackground);
  }
  .removed {
    background: var(--vscode-diffEditor-removedLineBackground);
  }
  .choices {
    gap: 4px;
  }
</style>
