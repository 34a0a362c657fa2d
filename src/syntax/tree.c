#include "syntax/tree.h"

Node *node_new(Arena *arena, Node node) { return arena_copy(arena, &node, sizeof node); }

int node_count(const Node *first) {
    int count = 0;
    for (; first; first = first->next)
        count++;
    return count;
}

bool nodes_broken(const Node *first) {
    while (first && first->kind != NODE_BROKEN)
        first = first->next;
    return first != NULL;
}

const Node *node_below(const Node *node, int depth) {
    if (depth == 0) return node;
    Node *const children[] = {node->subject, node->value, node->condition, node->other,
                              node->label,   node->type,  node->items};
    for (int i = 0; i < LENGTH(children); i++) {
        EACH_NODE (child, children[i]) {
            const Node *deep = node_below(child, depth - 1);
            if (deep) return deep;
        }
    }
    return NULL;
}
