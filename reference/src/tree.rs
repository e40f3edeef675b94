//! The syntax tree, stored flat so that neither printing nor dropping it recurses.

use std::ops::Range;

#[derive(Clone, Copy)]
pub struct NodeId(usize);

struct Node<'source> {
    label: &'source str,
    /// A range of `Tree::children`.
    children: Range<usize>,
}

#[derive(Default)]
pub struct Tree<'source> {
    nodes: Vec<Node<'source>>,
    children: Vec<NodeId>,
}

impl<'source> Tree<'source> {
    pub fn node(
        &mut self,
        label: &'source str,
        children: impl IntoIterator<Item = NodeId>,
    ) -> NodeId {
        let start = self.children.len();
        self.children.extend(children);
        let children = start..self.children.len();
        self.nodes.push(Node { label, children });
        NodeId(self.nodes.len() - 1)
    }

    pub fn leaf(&mut self, label: &'source str) -> NodeId {
        self.node(label, [])
    }

    pub fn label(&self, id: NodeId) -> &'source str {
        self.nodes[id.0].label
    }

    /// Prints on one line: indentation would be quadratic in the depth.
    pub fn to_brackets(&self, root: NodeId) -> String {
        let mut text = String::new();
        let mut unprinted_children = vec![self.open(root, &mut text)];
        while let Some(siblings) = unprinted_children.last_mut() {
            if let Some(&child) = siblings.next() {
                text.push(' ');
                unprinted_children.push(self.open(child, &mut text));
            } else {
                text.push(']');
                unprinted_children.pop();
            }
        }
        text.push('\n');
        text
    }

    /// Prints a node's bracket and label, and returns its children.
    fn open(&self, id: NodeId, text: &mut String) -> std::slice::Iter<'_, NodeId> {
        let node = &self.nodes[id.0];
        text.push('[');
        text.push_str(node.label);
        self.children[node.children.clone()].iter()
    }
}
