"""The public query classes: Index, Model, Glossary and Ensemble."""
