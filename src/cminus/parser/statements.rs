use super::{Kind, Listener, Parsed, Parser, Rule, Shape, Site};

impl<L: Listener> Parser<'_, '_, L> {
    // compound-stmt  → { local-declarations statement-list }
    // statement-list → statement-list statement | ε
    pub(super) fn compound_stmt(&mut self) -> Parsed {
        let start = self.start();
        self.expect(Kind::OpenBrace, Site::FunctionBody)?;
        self.local_declarations()?;
        self.reduce(Rule::NoStatements);
        while !self.eat(Kind::CloseBrace) {
            self.statement(Site::InBlock)?;
            self.reduce(Rule::MoreStatements);
        }
        self.finish(start, Shape::Block);
        self.reduce(Rule::Block);
        Ok(())
    }

    // statement → expression-stmt | compound-stmt | selection-stmt | iteration-stmt | return-stmt
    pub(super) fn statement(&mut self, site: Site) -> Parsed {
        let rule = match self.token.kind {
            Kind::OpenBrace => self.nested(Self::compound_stmt).and(Ok(Rule::BlockStatement)),
            Kind::If => self.nested(Self::selection_stmt).and(Ok(Rule::IfStatement)),
            Kind::While => self.nested(Self::iteration_stmt).and(Ok(Rule::WhileStatement)),
            Kind::Return => self.return_stmt().and(Ok(Rule::ReturnStatement)),
            _ => self.expression_stmt(site).and(Ok(Rule::ExpressionStatement)),
        }?;
        self.reduce(rule);
        Ok(())
    }

    // expression-stmt → expression ; | ;
    fn expression_stmt(&mut self, site: Site) -> Parsed {
        if self.at(Kind::Semicolon) {
            self.leaf(Kind::Semicolon, Shape::Empty, site)?;
            self.reduce(Rule::Empty);
        } else {
            self.expression(site)?;
            self.expect(Kind::Semicolon, Site::AfterExpression)?;
            self.reduce(Rule::Evaluate);
        }
        Ok(())
    }

    // selection-stmt → if ( expression ) statement | if ( expression ) statement else statement
    fn selection_stmt(&mut self) -> Parsed {
        let start = self.start();
        self.advance();
        self.expect(Kind::OpenParen, Site::AfterIf)?;
        self.expression(Site::IfCondition)?;
        self.expect(Kind::CloseParen, Site::AfterIfCondition)?;
        self.statement(Site::ThenBranch)?;
        // Taking the `else` at once gives it to the nearest `if`.
        if self.eat(Kind::Else) {
            self.statement(Site::ElseBranch)?;
            self.reduce(Rule::IfElse);
        } else {
            self.reduce(Rule::If);
        }
        self.finish(start, Shape::If);
        Ok(())
    }

    // iteration-stmt → while ( expression ) statement
    fn iteration_stmt(&mut self) -> Parsed {
        let start = self.start();
        self.advance();
        self.expect(Kind::OpenParen, Site::AfterWhile)?;
        self.expression(Site::WhileCondition)?;
        self.expect(Kind::CloseParen, Site::AfterWhileCondition)?;
        self.statement(Site::LoopBody)?;
        self.finish(start, Shape::While);
        self.reduce(Rule::While);
        Ok(())
    }

    // return-stmt → return ; | return expression ;
    fn return_stmt(&mut self) -> Parsed {
        let start = self.start();
        self.advance();
        if self.eat(Kind::Semicolon) {
            self.reduce(Rule::ReturnNothing);
        } else {
            self.expression(Site::AfterReturn)?;
            self.expect(Kind::Semicolon, Site::AfterReturnValue)?;
            self.reduce(Rule::ReturnValue);
        }
        self.finish(start, Shape::Return);
        Ok(())
    }
}
