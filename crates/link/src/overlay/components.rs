//! The strongly connected components of a graph, by Tarjan's method and without recursion.

const UNSEEN: usize = 0;
const DONE: usize = usize::MAX;

/// Each component comes after all that it leads to.
pub(super) fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    // For a node on the stack, the least height that it is known to reach there.
    let mut lowest = vec![UNSEEN; edges.len()];
    let (mut found, mut stack) = (Vec::new(), Vec::new());
    for root in 0..edges.len() {
        // Each node on the path, with its height on the stack and the number of its edges that have been followed.
        let mut path = Vec::from_iter((lowest[root] == UNSEEN).then_some((root, 1, 0)));
        while let Some((node, height, followed)) = path.pop() {
            if lowest[node] == UNSEEN {
                lowest[node] = height;
                stack.push(node);
            }
            match edges[node].get(followed) {
                Some(&next) if lowest[next] == UNSEEN => {
                    path.extend([(node, height, followed), (next, stack.len() + 1, 0)])
                }
                Some(&next) => {
                    lowest[node] = lowest[node].min(lowest[next]);
                    path.push((node, height, followed + 1));
                }
                None if lowest[node] == height => {
                    let members = stack.split_off(height - 1);
                    members.iter().for_each(|&member| lowest[member] = DONE);
                    found.push(members);
                }
                None => {}
            }
        }
    }
    found
}
