<!-- @component A collapsible line. Its content is only rendered when open, as there may be hundreds. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import Icon from '../ui/Icon.svelte';

  interface Props {
    icon: string;
    label: string;
    aside?: string;
    code?: boolean;
    open?: boolean;
    children: Snippet;
  }

  let {
    icon,
    label,
    aside = '',
    code = false,
    open = $bindable(false),
    children,
  }: Props = $props();
  let details: HTMLElement;

  /** The content is rendered two frames after the click. */
  function reveal(): void {
    requestAnimationFrame(() =>
      requestAnimationFrame(() => open && details.scrollIntoView({ block: 'nearest' })),
    );
  }
</script>

<details bind:open bind:this={details}>
  <summary onclick={reveal} class={['inline muted', { failed: icon === 'error' }]}>
    <Icon name={open ? 'chevron-down' : 'chevron-right'} />
    <Icon name={icon === 'loading' ? 'loading codicon-modifier-spin' : icon} />
    <span class={['clipped grow', { code }]}>{label}</span>
    <small>{aside}</small>
  </summary>
  {#if open}<div class="stack">{@render children()}</div>{/if}
</details>

<style>
  summary {
    gap: 5px;
    padding: 2px 4px 2px 0;
    border-radius: 4px;
    cursor: pointer;
  }
  summary:hover {
    background: var(--raised);
  }
  .failed > :global(.codicon:nth-child(2)) {
    color: var(--vscode-errorForeground);
  }
  .code {
    font: 12px var(--vscode-editor-font-family);
  }
  div {
    gap: 4px;
    margin: 2px 0 6px 7px;
    padding-left: 13px;
    border-left: 1px solid var(--line);
  }
</style>
