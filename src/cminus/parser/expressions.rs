use super::{Kind, Listener, Parsed, Parser, Rule, Shape, Site, Start};
use crate::cminus::token::Binding;

impl<L: Listener> Parser<'_, '_, L> {
    // expression → var = expression | simple-expression
    //
    // Both can start with a `var`, so the first factor is read before choosing. The right
    // recursion is a loop, so that a long chain of `=` does not count as nesting.
    pub(super) fn expression(&mut self, mut site: Site) -> Parsed {
        let outer_targets = self.targets.len();
        loop {
            let start = self.start();
            let first = self.factor(site)?;
            if first == Rule::VarFactor && self.eat(Kind::Assign) {
                self.targets.push(start);
                site = Site::AfterAssign;
                continue;
            }
            self.reduce(first);
            self.simple_expression_rest(start)?;
            self.reduce(Rule::Simple);
            break;
        }
        while self.targets.len() > outer_targets
            && let Some(start) = self.targets.pop()
        {
            self.finish(start, Shape::Binary(Kind::Assign));
            self.reduce(Rule::Assignment);
        }
        Ok(())
    }

    // simple-expression → additive-expression relop additive-expression | additive-expression
    #[inline]
    fn simple_expression_rest(&mut self, start: Start) -> Parsed {
        self.additive_expression_rest(start)?;
        let Some(relop) = self.operator(Binding::Comparison, Rule::Relop) else {
            self.reduce(Rule::NoComparison);
            return Ok(());
        };
        let right = self.operand(Site::AfterRelop)?;
        self.additive_expression_rest(right)?;
        self.finish(start, relop);
        self.reduce(Rule::Comparison);
        Ok(())
    }

    // additive-expression → additive-expression addop term | term
    #[inline]
    fn additive_expression_rest(&mut self, start: Start) -> Parsed {
        self.term_rest(start)?;
        self.reduce(Rule::FirstTerm);
        while let Some(addop) = self.operator(Binding::Additive, Rule::Addop) {
            let right = self.operand(Site::AfterAddop)?;
            self.term_rest(right)?;
            self.finish(start, addop);
            self.reduce(Rule::Sum);
        }
        Ok(())
    }

    // term → term mulop factor | factor
    #[inline]
    fn term_rest(&mut self, start: Start) -> Parsed {
        self.reduce(Rule::FirstFactor);
        while let Some(mulop) = self.operator(Binding::Multiplicative, Rule::Mulop) {
            self.operand(Site::AfterMulop)?;
            self.finish(start, mulop);
            self.reduce(Rule::Product);
        }
        Ok(())
    }

    #[inline]
    fn operator(&mut self, binding: Binding, rule: Rule) -> Option<Shape> {
        let kind = self.token.kind;
        (kind.binding() == Some(binding)).then(|| {
            self.advance();
            self.reduce(rule);
            Shape::Binary(kind)
        })
    }

    /// A factor after an operator, which cannot be the target of an assignment.
    #[inline]
    fn operand(&mut self, site: Site) -> Parsed<Start> {
        let start = self.start();
        let rule = self.factor(site)?;
        self.reduce(rule);
        Ok(start)
    }

    // factor → ( expression ) | var | call | NUM
    //
    // Returns the production, for the caller to reduce unless `=` follows.
    fn factor(&mut self, site: Site) -> Parsed<Rule> {
        if self.at(Kind::Num) {
            self.leaf(Kind::Num, Shape::Number, site)?;
            return Ok(Rule::Number);
        }
        if self.eat(Kind::OpenParen) {
            self.nested(|parser| parser.expression(Site::InParentheses))?;
            self.expect(Kind::CloseParen, Site::AfterParenthesised)?;
            return Ok(Rule::Parentheses);
        }
        let start = self.start();
        self.leaf(Kind::Id, Shape::Name, site)?;
        if self.at(Kind::OpenParen) {
            self.call_rest(start).and(Ok(Rule::CallFactor))
        } else {
            self.var_rest(start).and(Ok(Rule::VarFactor))
        }
    }

    // var → ID | ID [ expression ]
    fn var_rest(&mut self, start: Start) -> Parsed {
        if self.eat(Kind::OpenBracket) {
            self.nested(|parser| parser.expression(Site::Index))?;
            self.expect(Kind::CloseBracket, Site::AfterIndex)?;
            self.reduce(Rule::Element);
        } else {
            self.reduce(Rule::Variable);
        }
        self.finish(start, Shape::Var);
        Ok(())
    }

    // call → ID ( args )
    fn call_rest(&mut self, start: Start) -> Parsed {
        self.advance();
        self.nested(Self::args)?;
        self.expect(Kind::CloseParen, Site::AfterArg)?;
        self.finish(start, Shape::Call);
        self.reduce(Rule::Call);
        Ok(())
    }

    // args     → arg-list | ε
    // arg-list → arg-list , expression | expression
    fn args(&mut self) -> Parsed {
        let start = self.start();
        if self.at(Kind::CloseParen) {
            self.reduce(Rule::NoArgs);
        } else {
            self.expression(Site::FirstArg)?;
            self.reduce(Rule::FirstArg);
            while self.eat(Kind::Comma) {
                self.expression(Site::NextArg)?;
                self.reduce(Rule::MoreArgs);
            }
            self.reduce(Rule::SomeArgs);
        }
        self.finish(start, Shape::Args);
        Ok(())
    }
}
