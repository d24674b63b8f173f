<!-- @component One line that stands for a part of the Inbox, and gives that part the room when it is clicked. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import Icon from '../../ui/Icon.svelte';

  interface Props {
    icon: string;
    /** Which way the part opens. */
    opens: 'up' | 'down';
    title: string;
    /** It holds something that the user should look at. */
    alerts?: boolean;
    onclick: () => void;
    children: Snippet;
  }

  let { icon, opens, title, alerts = false, onclick, children }: Props = $props();
</script>

<button class={['inline hoverable', { alerts }]} {title} {onclick}>
  <Icon name={icon} />
  <span class="clipped grow">{@render children()}</span>
  <Icon name="chevron-{opens}" />
</button>

<style>
  button {
    flex: none;
    height: 30px;
    padding: 0 15px 0 12px;
    border-block: 1px solid var(--line);
  }
  .alerts {
    font-weight: 600;
  }
  .alerts > :global(.codicon:first-child) {
    color: var(--vscode-list-warningForeground, var(--vscode-charts-yellow));
  }
</style>
